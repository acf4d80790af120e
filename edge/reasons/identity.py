"""Reasons that come from identifying a herb or a leaf."""

from edge.verdict import Reason, Verdict

IDENTITY_CONFIRMED = Reason(
    "identity_confirmed", Verdict.PASS, "It is {declared}, as declared", "与申报的{declared}相符"
)
OTHER_HERB = Reason(
    "other_herb", Verdict.FAIL, "It is {herb}, not {declared}", "实为{herb}，而非申报的{declared}"
)
UNKNOWN_MATERIAL = Reason(
    "unknown_material", Verdict.REVIEW, "It is unlike any known herb", "与已知药材均不相似"
)
IDENTITY_UNCERTAIN = Reason(
    "identity_uncertain", Verdict.REVIEW, "It resembles more than one herb", "与多种药材相似"
)
TOO_FEW_REFERENCES = Reason(
    "too_few_references",
    Verdict.NOT_SCREENED,
    "The model has too few examples to pass {declared}",
    "参考样本不足，不能放行{declared}",
)
