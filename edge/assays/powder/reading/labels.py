"""What a table says of its rows: the adulterant's share, the group and the instrument."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from drivers.errors import ConfigError, UnreadableError
from drivers.files.table import Table
from edge.assays.powder.reading.direction import (
    HINTS_AT_ADULTERANT,
    HINTS_AT_GENUINE,
    signs_of_genuine_share,
)

MASSES = ("genuine_g", "adulterant_g")
GROUP, INSTRUMENT = "group_id", "instrument"
LOT = re.compile(
    r"(lot|batch|blend|group)[\s_.-]*(id|no|nr|number|name|code|#)?\.?|批号|批次", re.I
)
HINTS_AT_SHARE = re.compile(r"pct|percent|%|fraction|share|level", re.IGNORECASE)


class Share(str, Enum):
    ADULTERANT = "adulterant"
    GENUINE = "genuine"


class Unit(str, Enum):
    PERCENT = "percent"
    FRACTION = "fraction"


@dataclass(frozen=True)
class Target:
    """A column of true values. What is None must be plain from the table."""

    column: str
    share: Share | None = None
    unit: Unit | None = None

    def settled(self, table: Table) -> "Target":
        share, unit = self.share, self.unit
        values = self._values(table)
        if share is None and self.column.casefold().startswith("genuine"):
            share = Share.GENUINE
        pct = 100 * values if unit is Unit.FRACTION else values
        signs = signs_of_genuine_share(table, self.column, pct, _weighed_if_readable(table))
        if share is None and (sign := next(signs, None)):
            raise ConfigError(
                f"`{self.column}` may be the genuine share, since {sign}. Say so with "
                "--target-is genuine, or else give --target-is adulterant."
            )
        if unit is None and 0 < np.nanmax(values) <= 1:
            raise ConfigError(
                f"`{self.column}` lies between 0 and 1, so it may be a fraction or a percentage. "
                "Give --target-unit fraction or --target-unit percent."
            )
        return Target(self.column, share or Share.ADULTERANT, unit or Unit.PERCENT)

    def adulterant_pct(self, table: Table) -> np.ndarray:
        """NaN where the cell is empty."""
        values, most = self._values(table), 1 if self.unit is Unit.FRACTION else 100
        for row in np.flatnonzero((values < 0) | (values > most)):
            raise ConfigError(
                f"{table.path}: in row {row + 1}, `{self.column}` is {values[row]:g}, "
                f"which is not between 0 and {most}."
            )
        pct = values * (100 / most)
        return 100 - pct if self.share is Share.GENUINE else pct

    def _values(self, table: Table) -> np.ndarray:
        require_column(table, self.column)
        if not any(table.text(self.column)):
            raise ConfigError(f"{table.path}: `{self.column}` is empty.")
        return table.numbers(self.column, empty=np.nan)


def weighed(table: Table) -> np.ndarray | None:
    """Percent of adulterant from the two masses, where the table has them."""
    if not any(column in table.columns for column in MASSES):
        return None
    genuine, adulterant = (table.numbers(column) for column in MASSES)
    for row in np.flatnonzero((genuine < 0) | (adulterant < 0) | (genuine + adulterant == 0)):
        raise UnreadableError(f"{table.path}: the masses in row {row + 1} make no blend.")
    return 100 * adulterant / (genuine + adulterant)


def _weighed_if_readable(table: Table) -> np.ndarray | None:
    """Beside a target, the masses need not be complete."""
    with suppress(UnreadableError):
        return weighed(table)
    return None


def require_all_genuine(table: Table) -> None:
    """A guard trained on blends would pass them, so a forgotten --target must not get that far."""
    for column in table.columns:
        try:
            values = table.numbers(column, empty=np.nan)
        except UnreadableError:
            continue
        some, none = (values > 0).any(), (values == 0).any()
        mixed = len(np.unique(values[np.isfinite(values)])) > 1
        if (
            (HINTS_AT_ADULTERANT.search(column) and some)
            or (HINTS_AT_GENUINE.search(column) and mixed)
            or (HINTS_AT_SHARE.search(column) and some and none)
        ):
            raise ConfigError(
                f"Without --target every row is taken as genuine, but `{column}` suggests blends. "
                f"Give --target '{column}', or remove the blends or that column."
            )


def stated_truth(table: Table, training: Mapping[str, Any]) -> np.ndarray | None:
    """Read as a bundle's record of its training says that it was, if the table has it."""
    trained = training.get("target")
    if trained and trained["column"] in table.columns and any(table.text(trained["column"])):
        target = Target(trained["column"], Share(trained["share"]), Unit(trained["unit"]))
        return target.adulterant_pct(table)
    return weighed(table)


def group_column(table: Table) -> str | None:
    """`group_id`, or else a column such as `lot` that is filled in."""
    if GROUP in table.columns and any(table.text(GROUP)):
        return GROUP
    return next(
        (name for name in table.columns if LOT.fullmatch(name) and all(table.text(name))), None
    )


def group_names(table: Table, column: str | None, rows: np.ndarray) -> list[str]:
    """Of these rows; all empty without a column."""
    if column is None:
        return [""] * len(rows)
    require_column(table, column)
    names = table.text(column)
    for row in rows:
        if not names[row]:  # as merged cells leave it; a guess could split the repeats of a sample
            raise UnreadableError(f"{table.path}: in row {row + 1}, `{column}` is empty. Fill it.")
    return [names[row].casefold() for row in rows]


def instruments_of(table: Table) -> list[str]:
    return table.text(INSTRUMENT) if INSTRUMENT in table.columns else [""] * len(table)


def require_column(table: Table, column: str) -> None:
    if column not in table.columns:
        found = ", ".join(table.columns[:30]) or "only wavelengths"
        raise ConfigError(f"{table.path} has no column `{column}`. It has: {found}.")
