"""Says when a label always goes with a day or with the order of work. A model can learn either."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

import numpy as np

from drivers.files.folders import listing
from drivers.files.photos import day_taken, find_photos

IN_STEP = 0.9  # a rank correlation
LEAST_LEVELS = 3


def photo_days_advice(folder: Path) -> list[str]:
    """Of a folder with a sub-folder for each class."""
    days: dict[str, set[date]] = defaultdict(set)
    for path in find_photos(folder):
        kind, *inside = path.relative_to(folder).parts
        with suppress(OSError):  # training names such a file
            days[kind] |= {day_taken(path)} if inside else set()
    if alone := _on_a_day_of_their_own({kind: own for kind, own in days.items() if own}):
        return [
            f"Each of these was photographed on one day, and nothing else was: {listing(alone)}. "
            "The model may know them by that day's light. Add photos from days shared with others."
        ]
    return []


def level_days_advice(days: Sequence[str], pct: np.ndarray) -> list[str]:
    """Days go with levels when no two days' levels overlap."""
    on = np.array(days)
    spans = sorted((pct[on == day].min(), pct[on == day].max()) for day in set(days))
    lows, highs = np.array(spans).T
    if len(spans) < 2 or (lows[1:] <= highs[:-1]).any():
        return []
    return [
        f"Each of the {len(spans)} days has levels of its own, so the model may read the day and "
        "not the adulterant, and its error would not show that. Scan low and high levels each day."
    ]


def level_order_advice(moments: np.ndarray, pct: np.ndarray) -> list[str]:
    if min(len(np.unique(moments)), len(np.unique(pct))) < LEAST_LEVELS:
        return []
    if abs(np.corrcoef(_ranks(moments), _ranks(pct))[0, 1]) < IN_STEP:
        return []
    return [
        "The levels were scanned in order, so the model may read the instrument's drift and not "
        "the adulterant, and its error would not show that. Scan them in mixed order."
    ]


def _on_a_day_of_their_own(days: Mapping[str, set[date]]) -> list[str]:
    kinds_on = Counter(day for own in days.values() for day in own)
    alone = [kind for kind, own in days.items() if [kinds_on[day] for day in own] == [1]]
    return sorted(alone) if len(days) > 1 else []


def _ranks(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    return np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
