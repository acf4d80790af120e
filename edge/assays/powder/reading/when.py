"""When a table's rows were measured, by its own columns or by its captures' files."""

import re
from contextlib import suppress
from datetime import date

import numpy as np

from drivers.errors import UnreadableError
from drivers.files.table import Table
from edge.assays.days import level_days_advice, level_order_advice
from edge.assays.powder.reading.scans import listed_scans

OF_SCANNING = r"((scan|acquisition|measurement|run)[\s_-]*|(扫描|测量|采集|检测))?"
DAY = re.compile(OF_SCANNING + r"(date|day|session|date[\s_-]*time|timestamp|日期)", re.IGNORECASE)
ORDER = re.compile(OF_SCANNING + r"(order|sequence|顺序)", re.IGNORECASE)
TIME_OF_DAY = re.compile(r"[ T]\d+:.*")


def timing_advice(table: Table, pct: np.ndarray) -> list[str]:
    """Rows whose `pct` is NaN are left out."""
    rows = np.flatnonzero(np.isfinite(pct))
    days, moments = [], np.empty(0)
    with suppress(OSError):  # training names a capture that is missing
        scans = listed_scans(table)
        paths = [scans[row].path for row in rows] if scans else []
        moments = np.array([path.stat().st_mtime for path in paths if path])
        days = [date.fromtimestamp(moment).isoformat() for moment in moments]
    if column := _filled(table, DAY, rows):
        days = [TIME_OF_DAY.sub("", cell) for cell in np.array(table.text(column))[rows]]
    if column := _filled(table, ORDER, rows):
        with suppress(UnreadableError):
            moments = table.numbers(column, empty=np.nan)[rows]
    by_day = level_days_advice(days, pct[rows]) if len(days) == len(rows) else []
    return by_day or (level_order_advice(moments, pct[rows]) if len(moments) == len(rows) else [])


def _filled(table: Table, heading: re.Pattern[str], rows: np.ndarray) -> str | None:
    named = (name for name in table.columns if heading.fullmatch(name))
    once = (name for name in named if len(table.columns.positions(name)) == 1)
    return next((name for name in once if all(np.array(table.text(name))[rows])), None)
