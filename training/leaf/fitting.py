"""From labelled leaves to a trained graph and its examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from drivers.errors import ConfigError
from edge.assays.leaf.examples import Measured, make_examples
from edge.assays.leaf.readings import Readings
from edge.assays.leaf.senses import Senses
from edge.assays.origin import is_simulated
from edge.inference.design import Arrays, Design, Trained
from edge.measure.leaf_texture import FEATURE_NAMES
from edge.progress import progress_bar
from training.leaf.classifiers import ClassifierName, RegionVote
from training.leaf.data import list_leaves, measure_leaves, species_of
from training.leaf.graphs import bands_graph, texture_graph

Arch = Literal["accurate", "texture", "bands"]
VIEW_SIDE = 224
MAX_BANDS = 32


@dataclass(frozen=True)
class LeafOptions:
    arch: Arch
    backbone: str | None = None
    classifier: ClassifierName = "mlp"
    region: int = 280
    seed: int = 0


def fit_leaves(folder: Path | None, readings: Path | None, options: LeafOptions) -> Trained:
    table = Readings(readings) if readings else None
    senses = Senses(
        view_side=VIEW_SIDE if options.arch == "accurate" else None,
        region_side=options.region if options.arch == "texture" else None,
        bands_nm=_bands_nm(table) if table else (),
        region_colour=options.arch == "texture",
    )
    leaves = measure_leaves(senses, list_leaves(folder, table))
    return fit_measured(leaves, senses, options, bool(table and table.simulated))


def fit_measured(
    leaves: Sequence[Measured], senses: Senses, options: LeafOptions, simulated: bool = False
) -> Trained:
    ids = species_of(leaves)
    if len(ids) < 2:
        raise ConfigError(f"All the leaves are {ids[0]}. Add leaves of another species.")
    examples = make_examples(leaves, ids)
    if senses.view_side:
        with progress_bar("Loading the network"):
            graph, record = _embedding(options)
    elif senses.region_side:
        graph, record = _texture(senses, examples, options)
    else:
        graph, record = bands_graph(len(senses.bands_nm)), {}
    photos = (leaf.specimen.photo for leaf in leaves if leaf.specimen.photo)
    simulated = simulated or is_simulated(photos)
    record["leaves"] = len(leaves)
    design = Design("leaf", options.arch, ids, senses.contract(), simulated, record)
    return Trained(design, graph, examples)


def region_features(senses: Senses, examples: Arrays) -> np.ndarray:
    """Leaves x regions x texture features and bands."""
    return np.array(list(map(senses.graph_input, examples["seen"], examples["bands"])))


def _bands_nm(table: Readings) -> tuple[float, ...]:
    bands_nm = tuple(table.table.wavelength_nm.tolist())
    if not 0 < len(bands_nm) <= MAX_BANDS:
        raise ConfigError(
            f"{table.path} has {len(bands_nm)} band columns. It needs 1 to {MAX_BANDS}, each "
            "headed by its wavelength in nm, such as 485, 560, 660, 830 and 1650."
        )
    return bands_nm


def _embedding(options: LeafOptions) -> tuple[bytes, dict[str, Any]]:
    # torch and timm take seconds to import, and the other models do without them.
    from training.herb.networks.backbone import BACKBONE, Backbone
    from training.leaf.networks import BothViews, views_graph

    name = options.backbone or BACKBONE
    return views_graph(BothViews(Backbone(name, VIEW_SIDE)), VIEW_SIDE), {"backbone": name}


def _texture(
    senses: Senses, examples: Arrays, options: LeafOptions
) -> tuple[bytes, dict[str, Any]]:
    features = region_features(senses, examples)
    vote = RegionVote.fit(features, examples["labels"], options.classifier, options.seed)
    names = (*FEATURE_NAMES, *(f"reflectance_{nm:g}nm" for nm in senses.bands_nm))
    record = {
        "classifier": options.classifier,
        "features": [names[index] for index in vote.kept],
        "seed": options.seed,
    }
    return texture_graph(vote, features), record
