"""Signs that a column holds the genuine share. Read backwards, it would pass a counterfeit."""

import re
from collections.abc import Iterator

import numpy as np

from drivers.files.table import Table

HINTS_AT_GENUINE = re.compile(
    r"genuine|authentic|purity|(?<![a-z])(pure|real(?![a-z])|(un|non.?|not.?)adulter)"
    r"|正品|真品|真药|纯品|纯度|未掺",
    re.IGNORECASE,
)
HINTS_AT_ADULTERANT = re.compile(r"adulter|掺", re.IGNORECASE)
CALLED_GENUINE = re.compile(r"genuine|(?<![a-z])authentic|正品|真品", re.IGNORECASE)
CALLED_FALSE = re.compile(r"counterfeit|fake|adulterant|substitute|伪品|假", re.IGNORECASE)
WORDS_OF_A_SHARE = re.compile(
    r"(?<![a-z])(pct|percent(age)?|fraction|share|level|content|ratio|mass|wt|w/w|of|powder)"
    r"(?![a-z])|含量|比例|占比|百分比|质量分数|粉末?|[\W_]"
)
NEARLY_ALL_PCT = 95
CROWDED_FROM_PCT = 60  # blends are made densest near the genuine end, where the limit lies


def signs_of_genuine_share(
    table: Table, column: str, pct: np.ndarray, weighed_pct: np.ndarray | None
) -> Iterator[str]:
    """Each in words. `pct` is the column's, and NaN where it is empty."""
    levels = np.unique(pct[np.isfinite(pct)])
    if HINTS_AT_GENUINE.search(column):
        yield "its name suggests so"
    if len(levels) < 2:
        return
    top, bottom = pct == levels[-1], pct == levels[0]
    if weighed_pct is not None and weighed_pct[top].mean() < weighed_pct[bottom].mean():
        yield "it falls as the weighed adulterant rises"
    for place, name in enumerate(table.columns):
        cells = np.array([row[place] for row in table.cells], object)
        if _only(CALLED_GENUINE, cells[top], cells[bottom]):
            yield f"`{name}` calls its highest rows “{cells[top][0]}”"
        if _only(CALLED_FALSE, cells[bottom], cells[top]):
            yield f"`{name}` calls its lowest rows “{cells[bottom][0]}”"
    crowded = NEARLY_ALL_PCT <= levels[-1] <= 100 and np.median(levels) > CROWDED_FROM_PCT
    if crowded and not HINTS_AT_ADULTERANT.search(column):
        yield "most of its levels lie near 100%"


def is_share_of(column: str, product: str) -> bool:
    """As `poria_pct` is of poria."""
    material, named = (WORDS_OF_A_SHARE.sub("", each.casefold()) for each in (column, product))
    return bool(material) and material == named


def _only(words: re.Pattern[str], these: np.ndarray, those: np.ndarray) -> bool:
    return all(map(words.search, these)) and not any(map(words.search, those))
