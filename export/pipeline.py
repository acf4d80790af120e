"""From a trained FP32 graph to a checked bundle."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from rich.console import Console

from drivers.errors import HerbscreenError
from edge.cli.output import printable
from edge.inference.bundle import Bundle, require_free
from edge.inference.contents import SOURCE_PREFIX, Contents, Deployed, Source
from edge.inference.design import Trained
from edge.inference.known import distances
from edge.inference.manifest import TARGETS, Precision, Target
from edge.inference.onnx_runtime import OnnxRunner
from edge.inference.writer import write_bundle
from export import recipes, sample
from export.simplify import simplify
from export.table import print_trials
from export.tensorrt_rules import violations
from export.trials import ExportTrials, Trial

Choice = Literal["auto"] | Precision
SPOT_CHECKS = 4


def export_bundle(
    trained: Trained,
    out: Path,
    *,
    targets: Sequence[Target] = TARGETS,
    precision: Choice = "auto",
    shipped: bool = False,
    attachments: Mapping[str, bytes] | None = None,
    summary: Callable[[Bundle], Iterable[str]] = lambda bundle: (),
) -> Bundle:
    """The lines of the `summary` are printed before the table of precisions."""
    require_free(out)
    design = replace(trained.design, demo_only=trained.design.demo_only or shipped)
    source = _source(replace(trained, design=design))
    cpu_only = "it is shipped with one small graph" if shipped else None
    attached = {
        name: data
        for name, data in {**trained.attachments, **(attachments or {})}.items()
        if not (shipped and name.startswith(SOURCE_PREFIX))
    }
    start = Contents(design, {}, source, cpu_only, attached)
    contents, tried = _with_graphs(start, targets, precision, shipped)
    bundle = write_bundle(replace(contents, source=None) if shipped else contents, out)
    for line in summary(bundle):
        print(printable(line), flush=True)
    print_trials(tried, contents, Console(stderr=True))
    return bundle


def export_again(folder: Path, out: Path, targets: Sequence[Target], precision: Choice) -> Bundle:
    """The other target's graph is carried over."""
    require_free(out)
    contents, tried = _with_graphs(Bundle(folder).contents(), targets, precision, False)
    print_trials(tried, contents, Console())
    return write_bundle(contents, out)


def _source(trained: Trained) -> Source:
    rows, inputs = sample.draw(trained, SPOT_CHECKS)
    expected = OnnxRunner(trained.graph).run(inputs)
    trained = replace(trained, graph=simplify(trained.graph, inputs[:1]))
    outputs = sample.run_examples(trained, trained.graph, "Running the trained model")
    if not np.isfinite(outputs).all():
        raise HerbscreenError("The trained model's outputs are not finite. Train it again.")
    if not distances(outputs[rows], expected).max() <= 0.01 * sample.spread(outputs):
        raise HerbscreenError("The graph for export does not give the trained model's outputs.")
    return Source(trained, outputs.astype(np.float32))


def _with_graphs(
    contents: Contents, targets: Sequence[Target], precision: Choice, shipped: bool
) -> tuple[Contents, list[Trial]]:
    assert contents.source
    graph = contents.source.trained.graph
    cpu_only = contents.cpu_only
    if broken := violations(graph):
        cpu_only = f"TensorRT cannot take it, as {' and '.join(broken)}"
    wanted = [target for target in targets if target == "onnxruntime" or not cpu_only]
    if "onnxruntime" not in (*wanted, *contents.deployed):
        wanted.append("onnxruntime")  # enrolment and evaluation always run on the CPU
    trials = ExportTrials(contents.source, shipped)

    def deploy(target: Target) -> Deployed:
        if precision != "auto" and target in targets:
            offered = recipes.FASTEST_FIRST[target]
            return trials.only(target, next(r for r in offered if r.precision == precision))
        if shipped:
            return trials.best(target, recipes.plan_for_size(graph))
        return trials.best(target, recipes.plan(target, trials.work))

    deployed = {**contents.deployed, **{target: deploy(target) for target in dict.fromkeys(wanted)}}
    return replace(contents, deployed=deployed, cpu_only=cpu_only), trials.log
