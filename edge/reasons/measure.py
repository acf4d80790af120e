"""Reasons for refusing a reference or a capture before any model sees it."""

from edge.verdict import Reason, Verdict


def _invalid(code: str, english: str, chinese: str) -> Reason:
    return Reason(code, Verdict.INVALID, english, chinese)


REFERENCE_SATURATED = _invalid("reference_saturated", "The white is saturated", "白参比饱和")
REFERENCE_DIM = _invalid("reference_dim", "The white is too dim", "白参比过暗")
REFERENCE_NOISY = _invalid("reference_noisy", "The white is too noisy", "白参比噪声过大")
REFERENCE_SWAPPED = _invalid("reference_swapped", "White and dark are swapped", "黑白参比颠倒")
REFERENCE_UNEVEN = _invalid("reference_uneven", "The white is not even", "白参比不均匀")
DARK_LIT = _invalid("dark_lit", "Light got into the dark reference", "暗参比漏光")
OFF_BASELINE = _invalid("off_baseline", "The white differs from the baseline", "白参比偏离基线")
SETTINGS_CHANGED = _invalid(
    "settings_changed", "The references were taken with other settings", "参比与当前设置不一致"
)
NO_REFERENCES = _invalid(
    "no_references", "Raw counts need a white and a dark reference", "原始计数需要黑白参比"
)
STRIP_DRIFT = _invalid(
    "strip_drift", "The light has changed since calibration", "光照自校准后已改变"
)
STAGE_STALLED = _invalid("stage_stalled", "The tray stopped during the scan", "扫描中托盘停止移动")
TOO_LITTLE_LIGHT = _invalid(
    "too_little_light", "There is too little light on the radiometer", "辐射计光照不足"
)
FRAME_EMPTY = _invalid("frame_empty", "Nothing is in view", "画面中没有样品")
FRAME_BLURRED = _invalid("frame_blurred", "The picture is blurred", "画面模糊")
FRAME_OVEREXPOSED = _invalid("frame_overexposed", "The picture is over-exposed", "画面过曝")
FRAME_DARK = _invalid("frame_dark", "The picture is too dark", "画面过暗")
COLOUR_CAST = _invalid("colour_cast", "The picture has a colour cast", "画面偏色")
