"""From a trained FP32 graph to a checked bundle."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.assays.methods import method_for
from edge.inference.bundle import Bundle, require_free
from edge.inference.contents import Contents, Deployed, Source
from edge.inference.known import KnownAnswers, distances
from edge.inference.manifest import TARGETS, Target
from edge.inference.method import Trained
from edge.inference.onnx_runtime import OnnxRunner
from edge.inference.runner import run_all
from edge.inference.writer import write_bundle


def export_bundle(
    trained: Trained,
    out: Path,
    *,
    targets: Sequence[Target] = TARGETS,
    precision: str = "auto",
    shipped: bool = False,
    attachments: Mapping[str, bytes] | None = None,
    outputs: np.ndarray | None = None,
) -> Bundle:
    """`outputs` are the trained model's on every example, if training already has them."""
    require_free(out)
    design = replace(trained.design, demo_only=trained.design.demo_only or shipped)
    method = method_for(design.assay)
    rows = np.arange(method.count(trained.examples))
    runner = OnnxRunner(trained.graph)
    if outputs is None:
        outputs = run_all(runner.run, method.inputs(design, trained.examples, rows))
    inputs = np.stack(list(method.inputs(design, trained.examples, rows[[0, -1]])))
    if shipped:
        inputs = np.full_like(inputs, inputs.mean()) if inputs.dtype == np.uint8 else inputs
    tolerance = 0.01 * distances(outputs, outputs.mean(axis=0)).mean()
    known = KnownAnswers(inputs, runner.run(inputs), np.asarray(tolerance))
    head = method.fit(design, trained.examples, outputs)
    deployed = Deployed(trained.graph, "fp32", head, known, outputs, {})
    contents = Contents(
        design,
        dict.fromkeys(["onnxruntime"] if shipped else targets, deployed),
        None if shipped else Source(trained, outputs, rows[::5]),
        "it is shipped with one small graph" if shipped else None,
        attachments or {},
    )
    return write_bundle(contents, out)
