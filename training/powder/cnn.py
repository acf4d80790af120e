"""The paper's convolutional network: a branch for the spectrum and for each of two derivatives."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from drivers.errors import ConfigError
from edge.assays.powder.spectra import binned
from training.onnx_graph import to_onnx
from training.powder.graph import Fitted
from training.powder.preprocessing import savitzky_golay
from training.powder.samples import Samples

WINDOW = 15 / 512  # of the bands
KERNEL = 5
LEAST_BANDS = 16
MOST_BANDS = 1024  # 25 million weights; finer spectra are binned down to it
BATCH = 32
LEARNING_RATE = 1e-3
L2 = 5e-3
STEPS_PER_CHECK, MOST_CHECKS, PATIENCE = 10, 60, 12
MOST_VALIDATION_ROWS = 256


class Branch(nn.Module):
    def __init__(self, matrix: np.ndarray, centred: np.ndarray) -> None:
        super().__init__()
        standardised = matrix / (np.std(centred @ matrix) + 1e-30)
        self.register_buffer("filter", torch.tensor(standardised, dtype=torch.float32))
        self.layers = nn.Sequential(
            nn.Conv1d(1, 32, KERNEL), nn.ReLU(), nn.Conv1d(32, 64, KERNEL), nn.ReLU(), nn.Flatten()
        )

    def forward(self, centred: torch.Tensor) -> torch.Tensor:
        return self.layers((centred @ self.filter).unsqueeze(1))


class Network(nn.Module):
    """Raw spectra in, percent out."""

    def __init__(self, samples: Samples, derivatives: Sequence[int], most_bands: int) -> None:
        super().__init__()
        centre = samples.spectra.mean(axis=0)
        self.register_buffer("centre", torch.tensor(centre))
        self.level, self.scale = float(samples.truth.mean()), float(samples.truth.std() + 1e-6)
        matrices = [_filter(samples.wavelength_nm, order, most_bands) for order in derivatives]
        self.branches = nn.ModuleList(Branch(each, samples.spectra - centre) for each in matrices)
        width = sum(64 * (each.shape[1] - 2 * (KERNEL - 1)) for each in matrices)
        self.head = nn.Sequential(
            nn.Linear(width, 128),
            nn.ReLU(),
            nn.Dropout(0.05),
            nn.Linear(128, 64),
            nn.ReLU(),
            nn.Linear(64, 1),
        )

    def forward(self, spectra: torch.Tensor) -> torch.Tensor:
        centred = spectra - self.centre
        features = torch.cat([branch(centred) for branch in self.branches], dim=1)
        return self.head(features) * self.scale + self.level


def fit(samples: Samples, derivatives: Sequence[int], most_bands: int = MOST_BANDS) -> Fitted:
    if len(samples.wavelength_nm) < LEAST_BANDS:
        raise ConfigError(f"A CNN needs {LEAST_BANDS} bands or more. Choose another --arch.")
    torch.manual_seed(0)
    network = Network(samples, derivatives, most_bands)
    folds = list(samples.splits(7))
    held = folds[len(folds) // 2]
    steps = _train(network, samples.select(~held), samples.select(held))
    weights = sum(parameter.numel() for parameter in network.parameters())
    graph = to_onnx(network, samples.spectra[:2], dynamic_batch=True)
    return Fitted(graph, f"{weights / 1e6:.1f} million weights, best after {steps} steps")


def _filter(wavelength_nm: np.ndarray, derivative: int, most_bands: int) -> np.ndarray:
    bands = len(wavelength_nm)
    matrix = np.eye(bands)
    if derivative:
        matrix = savitzky_golay(wavelength_nm, round(WINDOW * bands), derivative, np.arange(bands))
    return binned(matrix, most_bands)


def _train(network: Network, training: Samples, validation: Samples) -> int:
    """Leaves the network as it was when it did best on the held-out groups."""
    parameters = list(network.parameters())
    optimiser = torch.optim.Adam(
        [
            # Adam's own decay is the gradient of the paper's penalty, L2 times the squared weights.
            {"params": [each for each in parameters if each.ndim > 1], "weight_decay": 2 * L2},
            {"params": [each for each in parameters if each.ndim == 1]},
        ],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=MOST_CHECKS * STEPS_PER_CHECK, pct_start=0.1
    )
    validation = validation.at_most(MOST_VALIDATION_ROWS)
    rng = np.random.default_rng(0)
    least, best_check, best = np.inf, 0, network.state_dict()
    for check in range(1, MOST_CHECKS + 1):
        network.train()
        for _ in range(STEPS_PER_CHECK):
            optimiser.zero_grad()
            _loss(network, training.select(rng.integers(len(training), size=BATCH))).backward()
            optimiser.step()
            schedule.step()
        network.eval()
        with torch.no_grad():
            loss = float(_loss(network, validation))
        if loss < least:
            least, best_check, best = loss, check, copy.deepcopy(network.state_dict())
        elif check - best_check >= PATIENCE:
            break
    network.load_state_dict(best)
    return best_check * STEPS_PER_CHECK


def _loss(network: Network, samples: Samples) -> torch.Tensor:
    predicted = network(torch.from_numpy(samples.spectra))[:, 0]
    return torch.mean(((predicted - torch.from_numpy(samples.truth).float()) / network.scale) ** 2)
