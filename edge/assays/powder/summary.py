"""What `train` and `transfer` say of the bundle that they wrote."""

from edge.assays.powder.head import PowderHead
from edge.assays.powder.quantity import Quantity
from edge.inference.bundle import Bundle


def summary_of(bundle: Bundle) -> list[str]:
    head, design = bundle.head("onnxruntime"), bundle.design
    figures, precision = head.validation, PowderHead.read(head).precision
    if standards := design.training.get("standards"):
        made, held_out = (
            f"{design.training['moved_from']}, moved by {standards} standards",
            "standards",
        )
    else:
        made, held_out = f"{figures['spectra']} spectra in {figures['groups']} groups", "groups"
    instrument = design.contract["instrument"] or "any instrument that its guard accepts"
    lines = [
        f"Wrote {bundle.folder}: {made}.",
        f"It reads {Quantity(design.contract['quantity']).words}, on {instrument}.",
    ]
    if precision is None:
        lines.append("It is a guard alone: spectra like these pass, and others go to review.")
    else:
        lines += [
            f"Model: {design.arch} ({design.training['recipe']}).",
            f"Error on held-out {held_out}: {figures['rmsecv_pct']:.2f} points (RMSECV). "
            f"Detection limit: {precision.detection_limit_pct:.1f}%.",
            f"Limits up to {precision.least_limit_pct:.1f}% are refused; "
            f"most of the purest samples pass from {precision.comfortable_limit_pct:.1f}%.",
        ]
    if target := design.training.get("target"):
        genuine = "the highest" if target["share"] == "genuine" else "the lowest"
        lines.append(f"Rows with {genuine} `{target['column']}` were taken as the genuine goods.")
    if "negatives" in figures:
        lines.append(
            f"The guard holds {figures['negatives_held']} of {figures['negatives']} negatives."
        )
    if design.demo_only:
        lines.append("The samples were simulated, so it cannot pass real goods.")
    return lines
