"""Reasons that come from a lot's other trays."""

from edge.verdict import Reason, Verdict

SAME_TRAY = Reason(
    "same_tray", Verdict.INVALID, "This tray has been screened before", "此盘样品已检测过"
)
ANOTHER_LOOK = Reason(
    "another_look",
    Verdict.REVIEW,
    "This tray does not settle it, so screen a fresh portion of the sack",
    "此盘不足以判定，请从该包件另取一份检测",
)
EARLIER_FAIL = Reason(
    "earlier_fail", Verdict.FAIL, "An earlier tray of this sack failed", "该包件此前的样品不合格"
)
EARLIER_REVIEW = Reason(
    "earlier_review",
    Verdict.REVIEW,
    "An earlier tray of this sack is held for review",
    "该包件此前的样品待复核",
)
FAILED_IN_LAB = Reason(
    "failed_in_lab",
    Verdict.REVIEW,
    "The lab has found that this sack does not conform",
    "该包件经实验室检验不符合规定",
)
NOT_ADMITTED = Reason(
    "not_admitted",
    Verdict.NOT_SCREENED,
    "The lot no longer takes this tray",
    "该批次已不再接受此盘样品",
)
