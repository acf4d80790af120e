"""Runs graphs over a model's examples, and draws the small sample that calibrates them."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from edge.assays.protocol import fitter_for
from edge.inference.contents import Source
from edge.inference.design import Trained
from edge.inference.known import KnownAnswers, distances
from edge.inference.onnx_runtime import OnnxRunner, usable_cores
from edge.inference.runner import run_all
from edge.progress import progress_bar
from export.gate import Gate, spread_over

CALIBRATION_INPUTS = 48
TRIAL_INPUTS = 16
ROWS_A_JOB = 32
TIMING_ROUNDS = 5
BLOCKS = 8


def draw(trained: Trained, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows from all over the examples, and their inputs."""
    fitter = fitter_for(trained.design.assay)
    rows = spread_over(np.arange(fitter.count(trained.examples)), most)
    return rows, np.stack(list(fitter.inputs(trained.design, trained.examples, rows)))


def run_examples(
    trained: Trained, graph: bytes, title: str, rows: np.ndarray | None = None
) -> np.ndarray:
    """One input a core, which gets through more than all cores on one input."""
    fitter = fitter_for(trained.design.assay)
    rows = np.arange(fitter.count(trained.examples)) if rows is None else rows
    runner = OnnxRunner(graph, threads=1)

    def job(part: np.ndarray) -> np.ndarray:
        return run_all(runner.run, fitter.inputs(trained.design, trained.examples, part))

    parts = np.split(rows, range(ROWS_A_JOB, len(rows), ROWS_A_JOB))
    pool = ThreadPoolExecutor(usable_cores())
    try:
        outputs: list[np.ndarray] = []
        with progress_bar(title, len(parts)) as show:
            for part in pool.map(job, parts):
                outputs.append(part)
                show(len(outputs))
        return np.concatenate(outputs)
    finally:
        pool.shutdown(cancel_futures=True)


def with_exact_checks(source: Source) -> Source:
    """With the trained model's own outputs on the gate's check inputs. INT8 outputs may stand in
    on other rows, and each enrolment moves the check inputs onto some of those."""
    rows, outputs, trained = Gate(source).rows, source.outputs.copy(), source.trained
    outputs[rows] = run_examples(trained, trained.graph, "Running the trained model", rows)
    return Source(trained, outputs)


def latencies_ms(graphs: Sequence[bytes], example: np.ndarray) -> list[float]:
    """The least CPU time of runs taken in turn, which other work on the machine hardly moves."""
    runners = [OnnxRunner(graph, threads=1) for graph in graphs]
    seconds = np.empty((TIMING_ROUNDS, len(runners)))
    for turn, which in np.ndindex(seconds.shape):
        start = time.thread_time()
        runners[which].run(example)
        seconds[turn, which] = time.thread_time() - start
    return (seconds.min(axis=0) * 1e3).tolist()


def spread(outputs: np.ndarray) -> float:
    """How far an output usually lies from the mean: the scale on which errors are measured."""
    size = distances(outputs, np.zeros_like(outputs)).mean()
    return max(distances(outputs, outputs.mean(axis=0)).mean(), 1e-3 * size, 1e-9)


def known_inputs(inputs: np.ndarray, outputs: np.ndarray, made_up: bool) -> np.ndarray:
    """Two inputs with very different answers. Made-up ones show nothing of any real sample."""
    far = distances(outputs, outputs.mean(axis=0)).argmax()
    order = distances(outputs, outputs[far]).argsort()
    if not made_up:
        return inputs[order[[0, -1]]]
    if inputs.dtype != np.uint8 and inputs.ndim < 4:
        halves = order[: (len(order) + 1) // 2], order[len(order) // 2 :]
        return np.stack([inputs[half].mean(axis=0) for half in halves])
    sides = inputs.shape[1:]
    blocks = np.random.default_rng(0).uniform(
        inputs.min(), inputs.max(), (2, *[BLOCKS] * len(sides))
    )
    grid = np.ix_(range(2), *(np.arange(side) * BLOCKS // side for side in sides))
    return blocks[grid].astype(inputs.dtype)


def known_answers(graph: bytes, trained: bytes, inputs: np.ndarray, least: float) -> KnownAnswers:
    """Another processor rounds an INT8 graph's steps differently, and so lands about as far from
    these outputs as they lie from the trained model's."""
    outputs = OnnxRunner(graph).run(inputs)
    noise = 0 if graph == trained else distances(outputs, OnnxRunner(trained).run(inputs)).max()
    return KnownAnswers(inputs, outputs, np.asarray(least + 3 * noise))
