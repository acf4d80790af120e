"""Reasons that only the leaf assay gives. It shares the rest with the herb assay."""

from edge.verdict import Reason, Verdict

NO_LEAF = Reason("no_leaf", Verdict.INVALID, "No leaf is in view", "画面中没有叶片")
SEVERAL_LEAVES = Reason(
    "several_leaves", Verdict.INVALID, "More than one leaf is in view", "画面中不止一片叶子"
)
LEAF_CUT = Reason("leaf_cut", Verdict.INVALID, "The frame cuts the leaf", "叶片超出画面")
NO_PHOTO = Reason(
    "no_photo", Verdict.INVALID, "This model needs a photo of the leaf", "此模型需要叶片照片"
)
NO_READING = Reason(
    "no_reading", Verdict.INVALID, "This model needs a radiometer reading", "此模型需要辐射计读数"
)
BAD_READING = Reason(
    "bad_reading", Verdict.INVALID, "The radiometer reading is unusable", "辐射计读数不可用"
)
SENSORS_DISAGREE = Reason(
    "sensors_disagree",
    Verdict.REVIEW,
    "The camera and the radiometer disagree",
    "相机与辐射计的结果不一致",
)
