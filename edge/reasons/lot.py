"""Reasons that come from a lot's other trays."""

from edge.verdict import Reason, Verdict

SAME_TRAY = Reason(
    "same_tray", Verdict.INVALID, "This is another sack's tray", "此盘样品已用于其他包件"
)
