"""A fitted head in words: what it can pass, what to collect, and what an enrolment changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from drivers.files.folders import listing
from edge.inference.design import Head

FIGURES = {
    "top1": "identified correctly",
    "rightly_declared_pass": "pass at once when rightly declared",
    "pass_as_another_herb": "would pass as another herb",
    "left_out_herbs_pass": "would pass with their whole herb left out",
    "negatives_pass": "negatives would pass",
    "others_pass": "views of other herbs would pass, each herb left out",
    "others_pass_without_collection": "of them would, each collection left out",
}
SACK_FIGURES = {
    "good_pass": "of good sacks pass",
    "left_out_herbs_pass": "of sacks would pass with their whole herb left out",
    "negatives_pass": "of the negatives would pass, if every look were alike",
    "others_pass": "of sacks of other herbs would pass, each collection left out",
}
HERB_FIGURES = {
    "top1": "identified",
    "rightly_declared_pass": "passing",
    "others_pass_as_it": "other samples passing as it",
}
MERGED = "Sets of copies, each counted once: {}. `edge-cli inspect --json` lists them as merged."
SHOWN = 10
OFTEN_HELD = 0.95  # of a herb's good sacks pass, at most


def describe(head: Head, more_advice: Sequence[str] = ()) -> list[str]:
    """What a quality manager needs comes first."""
    figures, limits = head.validation, head.thresholds
    able = [herb for herb in figures["herbs"] if herb not in limits["cannot_pass"]]
    counts = {words: figures[name] for name, words in FIGURES.items()}
    shares = {words: figures["sacks"].get(name) for name, words in SACK_FIGURES.items()}
    return [
        f"It can pass {len(able)} of its {len(figures['herbs'])} herbs"
        + (f": {listing(able, 30)}." if able else "."),
        f"Its thresholds are set so that at most {limits['stranger_rate']:.0%} of sacks of an "
        "unknown herb pass, over all their looks. A close look-alike passes more often.",
        *advice(head),
        *more_advice,
        "Sacks of up to three looks, made up from samples that were left out of the fit:",
        *(f"  {share:.1%} {words}" for words, share in shares.items() if share is not None),
        "One look at each sample, left out with its copies and its lot:",
        *(
            f"  {hits} of {of} ({hits / of:.1%}) {words}"
            for words, (hits, of) in counts.items()
            if of
        ),
        *([MERGED.format(len(figures["merged"]))] if figures["merged"] else []),
    ]


def advice(head: Head) -> list[str]:
    figures, lacking = head.validation, head.thresholds["cannot_pass"]
    lines = _first(
        [_cannot_pass(herb, need) for herb, need in lacking.items()],
        "cannot pass",
    )
    passing = {herb: own.get("good_sacks_pass") for herb, own in figures["herbs"].items()}
    held = sorted(
        (share, herb)
        for herb, share in passing.items()
        if share is not None and share < OFTEN_HELD and herb not in lacking
    )
    if (figures.get("sacks", {}).get("good_pass") or 0) < 0.5 and held:
        lines.append(
            "Most good samples would be held, since this model cannot tell its herbs apart safely. "
            "Check the labels, add samples or negatives, or try another --arch."
        )
    elif held:
        named = listing([f"{herb} ({1 - share:.0%})" for share, herb in held], SHOWN)
        lines.append(f"Collect more of these, whose good sacks are often held: {named}.")
    one_lot = [
        herb for herb, own in figures["herbs"].items() if own["groups"] == 1 < own["distinct"]
    ]
    lines += _first(
        [
            f"{herb} comes from one lot, so its figures flatter it: collect other lots."
            for herb in one_lot
        ],
        "come from one lot",
    )
    alike = [
        f"Without {kind} in the model, such goods would pass as {herb}: add its other look-alikes."
        for kind, herb in figures.get("look_alikes", {}).items()
    ]
    odd = [f"Mislabelled? {name} looks like {herb}." for name, herb in figures["suspects"].items()]
    return [*lines, *_first(alike, "have look-alikes"), *_first(odd, "may be mislabelled")]


def _cannot_pass(herb: str, need: str) -> str:
    return f"{herb} is identified but cannot pass: {need}."


def _first(lines: list[str], are: str) -> list[str]:
    """A large catalogue's advice must still fit on a screen."""
    more = f"`edge-cli inspect --json` lists more that {are}."
    return [*lines[:SHOWN], more] if len(lines) > SHOWN else lines


def merges(sets: list[list[str]]) -> list[str]:
    lines = [f"Counted once, as copies or one tray: {', '.join(names)}." for names in sets[:SHOWN]]
    return [*lines, MERGED.format(len(sets))] if len(sets) > SHOWN else lines


@dataclass(frozen=True)
class Enrolment:
    herb: str
    out: Path
    can_pass: bool
    lines: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join(self.lines)


def enrolment(herb: str, out: Path, before: Head, after: Head, negatives: int) -> Enrolment:
    """`herb` is none of the model's when only negatives were added."""
    old, new = before.validation["herbs"], after.validation["herbs"]
    lacking = after.thresholds["cannot_pass"]
    lines = [f"Added {negatives} photos of other goods as negatives."] if negatives else []
    if own := new.get(herb):
        counts = (f"{own[name][0]} of {own[name][1]} {w}" for name, w in HERB_FIGURES.items())
        lines = [
            f"Enrolled {herb} in {out}, with {own['distinct']} distinct samples.",
            *lines,
            f"Left out in turn, at one look: {', '.join(counts)}.",
        ]
        if herb not in lacking and own["good_sacks_pass"] is not None:
            lines.append(f"Within three looks, {own['good_sacks_pass']:.0%} of its sacks pass.")
    else:
        lines.append(f"The model is in {out}.")
    changes = [
        f"  {other}: {words} {old[other][name][0]} -> {new[other][name][0]}"
        for other in old
        for name, words in HERB_FIGURES.items()
        if other != herb and old[other][name][0] != new[other][name][0]
    ]
    changes += [f"  {h} can now pass" for h in before.thresholds["cannot_pass"] if h not in lacking]
    said = advice(before)
    known = before.validation.get("merged", [])
    if herb in lacking:  # a long list of advice may leave it out
        said.append(_cannot_pass(herb, lacking[herb]))
        lines.append(said[-1])
    lines += [line for line in advice(after) if line not in said]
    lines += merges([names for names in after.validation["merged"] if names not in known])
    lines += ["For the other herbs' examples:" if changes else "No other herb's figures changed."]
    return Enrolment(herb, out, herb in new and herb not in lacking, (*lines, *changes))
