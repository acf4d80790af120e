"""The ONNX graphs of the leaf models that need no network."""

import numpy as np
import onnx
from onnx import helper, numpy_helper
from skl2onnx import to_onnx

from edge.measure.leaf_texture import FEATURE_NAMES
from export.graph import OPSET, batched_model
from training.leaf.classifiers import RegionVote


def bands_graph(bands: int) -> bytes:
    """Passes a reading through: a model of readings alone is all head."""
    return batched_model([helper.make_node("Identity", ["input"], ["output"])], {}, [bands], bands)


def texture_graph(vote: RegionVote, features: np.ndarray) -> bytes:
    """From regions x features to the vote, followed by the leaf's standardised mean texture."""
    leaves = features.mean(axis=1)[:, : len(FEATURE_NAMES)]
    constants = {
        "kept": vote.kept,
        "gain": (1 / vote.scaler.scale_).astype(np.float32),
        "offset": (-vote.scaler.mean_ / vote.scaler.scale_).astype(np.float32),
        "by_region": np.array([-1, len(vote.kept)]),
        "by_leaf": np.array([-1, features.shape[1], len(vote.classifier.classes_)]),
        "textural": np.arange(len(FEATURE_NAMES)),
        "centre": leaves.mean(axis=0),
        "spread": leaves.std(axis=0) + np.float32(1e-6),
    }
    classifier = _classifier_graph(vote)
    node = helper.make_node
    nodes = [
        node("Gather", ["input", "kept"], ["chosen"], axis=2),
        node("Mul", ["chosen", "gain"], ["stretched"]),
        node("Add", ["stretched", "offset"], ["scaled"]),
        node("Reshape", ["scaled", "by_region"], [classifier.graph.input[0].name]),
        *classifier.graph.node,
        node("Reshape", [classifier.graph.output[0].name, "by_leaf"], ["ballots"]),
        node("ReduceMean", ["ballots"], ["votes"], axes=[1], keepdims=0),
        node("Gather", ["input", "textural"], ["regions"], axis=2),
        node("ReduceMean", ["regions"], ["leaf"], axes=[1], keepdims=0),
        node("Sub", ["leaf", "centre"], ["centred"]),
        node("Div", ["centred", "spread"], ["texture"]),
        node("Concat", ["votes", "texture"], ["output"], axis=1),
    ]
    constants |= {held.name: numpy_helper.to_array(held) for held in classifier.graph.initializer}
    width = len(vote.classifier.classes_) + len(FEATURE_NAMES)
    return batched_model(nodes, constants, list(features.shape[1:]), width)


def _classifier_graph(vote: RegionVote) -> onnx.ModelProto:
    """Probabilities only, and in plain operators wherever the classifier has no trees."""
    model = to_onnx(
        vote.classifier,
        np.zeros((1, len(vote.kept)), np.float32),
        target_opset={"": OPSET, "ai.onnx.ml": 1},
        options={id(vote.classifier): {"zipmap": False}},
        black_op={"LinearClassifier", "Normalizer"},
    )
    pruned = onnx.utils.Extractor(model).extract_model(["X"], ["probabilities"])
    return onnx.compose.add_prefix(pruned, "classifier_")
