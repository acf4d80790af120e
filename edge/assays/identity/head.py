"""A fitted identity head at work, on plain feature vectors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from edge.assays.identity.cover import Cover
from edge.assays.identity.retrieval import Index
from edge.assays.identity.ridge import LIKELY_CLASSES, ShelvedRidge, Space, ridge_of
from edge.assays.identity.roster import NEGATIVE
from edge.assays.identity.rule import (
    MIN_LEAD,
    NONE,
    Matches,
    Plan,
    Reach,
    lead,
    probabilities,
    ruled_out,
    trust,
)
from edge.inference.design import Answers, Head
from edge.reasons import identity as reasons
from edge.reasons.lot import ANOTHER_LOOK
from edge.reasons.station import NO_METHOD, NOT_DECLARED
from edge.result import Candidate, Figures, Finding, Look, Similar
from edge.verdict import Reason

COVERED = "the goods seem to lie under a bag or film"


def unit(outputs: np.ndarray) -> np.ndarray:
    """A network's outputs as features: only their direction counts."""
    return outputs / np.maximum(np.linalg.norm(outputs, axis=-1, keepdims=True), 1e-12)


class Identity:
    def __init__(self, head: Head, ids: Sequence[str]) -> None:
        self.ids = tuple(ids)
        self._space = Space(head.arrays["centre"], head.arrays["scale"])
        self._ridge = ridge_of(head.arrays)
        self.index = Index.of(head.arrays)
        self.plan = Plan.of(head.thresholds, ids)
        self._cover = Cover.of(head.arrays)
        self._arrays = head.arrays
        self._calibration = head.thresholds["calibration"]
        self._reach = Reach(
            np.array([head.thresholds["max_distance"][herb] for herb in ids]),
            head.thresholds.get("close_distance"),
        )
        self._lacks: dict[str, str] = head.thresholds["cannot_pass"]

    def match(self, features: np.ndarray) -> Matches:
        return self._ridge.match(self._space.place(features))

    def trusted(self, matches: Matches) -> np.ndarray:
        return matches.trusted(self._reach)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Calibrated, samples x classes. What a row lacks of 1 is the chance of none of them."""
        return probabilities(scores, *self._calibration)[:, :-1]

    def judge(
        self, vector: np.ndarray, declared: str | None, top: int = 5, earlier: Sequence[Look] = ()
    ) -> Finding:
        """Judges this look and the `earlier` ones together. `similar` is of this look alone."""
        if not np.isfinite(vector).all():
            raise ValueError("The model gave features that are not finite")
        own = self.match(vector[None])
        look = {
            "scores": own.scores[0].astype(float).round(4).tolist(),
            "near": float(self._reach.near(own.best, own.distance)[0]),
            "cover": float(vector @ self._cover.axis) if self._cover else 0.0,
        }
        scores, near, cover = (
            np.array([each[name] for each in (*earlier, look)])
            for name in ("scores", "near", "cover")
        )
        reason, herb = self._decide(trust(scores, near), declared)
        detail = self._lacks[str(declared)] if reason is reasons.TOO_FEW_REFERENCES else None
        if reason is reasons.IDENTITY_CONFIRMED and self._covered(cover, str(declared)):
            last = len(scores) >= self.plan.most_looks
            reason, detail = reasons.UNKNOWN_MATERIAL if last else ANOTHER_LOOK, COVERED
        mean = scores.mean(0)
        confidences = self.probabilities(mean[None])[0]
        candidates = tuple(
            Candidate(herb=self.ids[label], confidence=round(float(confidences[label]), 4))
            for label in np.argsort(-mean, kind="stable")[:top]
        )
        figures = Figures(
            herb=herb,
            confidence=candidates[0].confidence,
            candidates=candidates,
            similar=self._similar(vector, own.scores[0], top),
        )
        return Finding((reason,), figures, detail=detail, look=look)

    def answers(self, features: np.ndarray, labels: np.ndarray) -> Answers:
        """For a sack whose looks are all like the sample, since a look more or less is no other
        answer. A negative counts as declared to be the class that it most resembles."""
        matches = self.match(features)
        sacks = np.repeat(self.trusted(matches)[:, None], self.plan.most_looks, axis=1)
        genuine = labels != NEGATIVE
        declared = np.where(genuine, labels, matches.best)
        verdicts = [
            self._decide(looks, self.ids[label])[0].verdict.value
            for looks, label in zip(sacks, declared, strict=True)
        ]
        classes = np.arange(len(self.ids))
        passes = (self.plan.passes_as(sacks)[:, None] == classes) & (labels[:, None] != classes)
        return Answers(
            verdicts=np.array(verdicts, "U12"),
            top1=matches.best,
            wrong_passes=passes & [herb not in self._lacks for herb in self.ids],
            score=float(np.mean((matches.best == labels)[genuine])) if genuine.any() else None,
        )

    def place(self, vector: np.ndarray) -> np.ndarray:
        """Where a sample lies in the space that examples are searched in."""
        return self.index.place(self._space.place(vector), self.match(vector[None]).scores[0])

    def _decide(self, looks: np.ndarray, declared: str | None) -> tuple[Reason, str | None]:
        """The reason, and the herb that the sack is taken for."""
        views = np.vstack([looks.mean(0), looks])
        names = [None if label == NONE else self.ids[label] for label in self.plan.named(views)]
        herb = names[0]
        if declared is None:
            return NOT_DECLARED, herb
        if declared not in self.ids:
            return NO_METHOD, herb
        for name, clear in zip(names, lead(views) >= MIN_LEAD, strict=True):
            if clear and name not in (None, declared, *self._lacks):
                return reasons.OTHER_HERB, name
        if declared in self._lacks:
            return reasons.TOO_FEW_REFERENCES, herb
        label = self.ids.index(declared)
        if self.plan.passes_as(looks[None])[0] == label:
            return reasons.IDENTITY_CONFIRMED, declared
        hopeless = ruled_out(looks[None], np.array([label]), self.plan.least_look).any()
        if len(looks) < self.plan.most_looks and not hopeless:
            return ANOTHER_LOOK, herb
        if herb is None or (herb == declared and lead(views[0]) >= MIN_LEAD and not hopeless):
            return reasons.UNKNOWN_MATERIAL, None
        return reasons.IDENTITY_UNCERTAIN, herb

    def _covered(self, cover: np.ndarray, herb: str) -> bool:
        return bool(self._cover and cover.mean() > self._cover.limits[self.ids.index(herb)])

    @cached_property
    def _references(self) -> list[np.ndarray]:
        """Each class's rows of the index."""
        labels = self._arrays["reference_labels"]
        return [np.flatnonzero(labels == label) for label in range(len(self.ids))]

    def _likeliest_references(self, scores: np.ndarray, least: int) -> np.ndarray:
        """Rows of the index, where the nearest ones are: those of the best classes."""
        rows = np.empty(0, int)
        for rank, label in enumerate(np.argsort(-scores)):
            if rank >= LIKELY_CLASSES and len(rows) >= least:
                break
            rows = np.concatenate([rows, self._references[label]])
        return rows

    def _similar(self, vector: np.ndarray, scores: np.ndarray, top: int) -> tuple[Similar, ...]:
        query, among = self.index.place(self._space.place(vector), scores), None
        if isinstance(self._ridge, ShelvedRidge):
            among = self._likeliest_references(scores, top)
        rows, distances = self.index.search(query, top, among)
        return tuple(
            Similar(
                herb=self.ids[self._arrays["reference_labels"][row]],
                reference=str(self._arrays["reference_names"][row]),
                distance=round(float(distance), 4),
            )
            for row, distance in zip(rows, distances, strict=True)
        )
