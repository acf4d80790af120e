"""Grows a bundle by new examples, without onnx or torch."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from edge.inference.bundle import Bundle, require_free
from edge.inference.contents import Contents, Deployed, Source
from edge.inference.design import Arrays, Design, Fitter, Trained
from edge.inference.manifest import Target
from edge.inference.onnx_runtime import OnnxRunner
from edge.inference.runner import run_all
from edge.inference.writer import write_bundle
from edge.progress import progress_bar


def extend_bundle(
    folder: Path,
    out: Path,
    design: Design,
    examples: Arrays,
    fitter: Fitter,
    attachments: Mapping[str, bytes] | None = None,
    kept: np.ndarray | slice = slice(None),
    old: Contents | None = None,
) -> Bundle:
    """`examples` are the `kept` rows of the bundle's own, followed by new ones. The graphs stay
    as they are, and so do the attachments that are not given anew. `old` spares reading it again.
    """
    require_free(out)
    parent = Bundle(folder)
    old = old or parent.contents()
    assert old.source
    design = replace(design, demo_only=design.demo_only or old.design.demo_only)
    new_rows = np.arange(len(old.source.outputs[kept]), fitter.count(examples))

    @cache
    def new_outputs(graph: bytes) -> np.ndarray:
        with progress_bar("Running the new examples"):
            return run_all(OnnxRunner(graph).run, fitter.inputs(design, examples, new_rows))

    def grown(graph: bytes, outputs: np.ndarray) -> np.ndarray:
        return (
            np.concatenate([outputs[kept], new_outputs(graph)]) if len(new_rows) else outputs[kept]
        )

    cpu, trained = old.deployed["onnxruntime"], old.source.trained.graph
    source_graph = cpu.graph if _stand_in(cpu.outputs, old.source.outputs) else trained
    deployed: dict[Target, Deployed] = {}
    for target, before in sorted(old.deployed.items(), key=lambda item: item[1] is not cpu):
        if deployed and _stand_in(cpu.outputs, before.outputs):
            outputs, head = deployed["onnxruntime"].outputs, deployed["onnxruntime"].head
        else:
            exact = before is not cpu and _stand_in(old.source.outputs, before.outputs)
            outputs = grown(source_graph if exact else before.graph, before.outputs)
            with progress_bar("Fitting thresholds"):
                head = fitter.fit(design, examples, outputs)
        deployed[target] = replace(before, outputs=outputs, head=head)
    source = Source(Trained(design, trained, examples), grown(source_graph, old.source.outputs))
    attached = {**old.attachments, **(attachments or {})}
    return write_bundle(Contents(design, deployed, source, old.cpu_only, attached), out, parent)


def _stand_in(outputs: np.ndarray, others: np.ndarray) -> bool:
    """Export lets one graph's outputs serve for most of another's, where its gate allows that.
    New examples then need not go through the other graph either."""
    return bool((outputs == others).reshape(len(others), -1).all(1).mean() > 0.5)
