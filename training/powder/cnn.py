"""The paper's convolutional network: a branch for the spectrum and for each of two derivatives."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from sklearn.linear_model import Ridge
from torch import nn

from drivers.errors import ConfigError
from edge.assays.powder.spectra import binned
from training.onnx_graph import to_onnx
from training.powder.graph import Fitted
from training.powder.preprocessing import savitzky_golay
from training.powder.samples import Samples

WINDOWS = {1: 0.05, 2: 0.1}  # of the bands, by derivative; narrower ones let in mostly noise
KERNEL = 5
LEAST_BANDS = 16
MOST_BANDS = 1024  # 25 million weights; finer spectra are binned down to it
LEAST_SPREAD = 0.01  # of a branch's whole input, so that a constant band is not blown up
RAW_GAIN = 0.25  # beside derivatives, since most of what varies in a raw spectrum is its baseline
BATCH = 16
EPOCHS, LEAST_STEPS, MOST_STEPS = 25, 300, 1200
LEARNING_RATE = 2e-3
FULL_RATE_INPUTS = 2000  # Adam moves each weight alike, so a wider layer needs a lower rate
L2 = 5e-3
LAST_LAYER_BATCHES = 64
LAST_LAYER_PENALTY = 1e-5  # of its inputs' summed squares


class DerivativeBranch(nn.Module):
    def __init__(self, matrix: np.ndarray, centred: np.ndarray, gain: float) -> None:
        super().__init__()
        filtered = centred @ matrix
        spread = np.maximum(filtered.std(axis=0), LEAST_SPREAD * filtered.std() + 1e-30)
        self.register_buffer("filter", torch.tensor(gain * matrix / spread).float())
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
        gains = [RAW_GAIN if order == 0 and any(derivatives) else 1 for order in derivatives]
        self.branches = nn.ModuleList(
            DerivativeBranch(matrix, samples.spectra - centre, gain)
            for matrix, gain in zip(matrices, gains, strict=True)
        )
        width = sum(64 * (each.shape[1] - 2 * (KERNEL - 1)) for each in matrices)
        self.hidden = nn.Sequential(
            nn.Linear(width, 128),
            nn.ReLU(),
            nn.Dropout(0.05),
            nn.Linear(128, 64),
            nn.ReLU(),
        )
        self.last = nn.Linear(64, 1)

    def features(self, spectra: torch.Tensor) -> torch.Tensor:
        centred = spectra - self.centre
        return self.hidden(torch.cat([branch(centred) for branch in self.branches], dim=1))

    def forward(self, spectra: torch.Tensor) -> torch.Tensor:
        return self.last(self.features(spectra)) * self.scale + self.level


def fit(
    samples: Samples, derivatives: Sequence[int], most_bands: int = MOST_BANDS, seed: int = 0
) -> Fitted:
    if len(samples.wavelength_nm) < LEAST_BANDS:
        raise ConfigError(f"A CNN needs {LEAST_BANDS} bands or more. Choose another --arch.")
    torch.manual_seed(seed)
    network = Network(samples, derivatives, most_bands)
    steps = int(np.clip(EPOCHS * len(samples) // BATCH, LEAST_STEPS, MOST_STEPS))
    torch.set_flush_denormal(True)  # unused weights decay into them, and they are slow
    try:
        _train(network, samples, steps)
    finally:
        torch.set_flush_denormal(False)
    _solve_last_layer(network, samples)
    weights = sum(parameter.numel() for parameter in network.parameters())
    graph = to_onnx(network, samples.spectra[:2], dynamic_batch=True)
    return Fitted(graph, f"{weights / 1e6:.1f} million weights, {steps} steps")


def _filter(wavelength_nm: np.ndarray, derivative: int, most_bands: int) -> np.ndarray:
    bands = len(wavelength_nm)
    matrix = np.eye(bands)
    if derivative:
        window = round(WINDOWS[derivative] * bands)
        matrix = savitzky_golay(wavelength_nm, window, derivative, np.arange(bands))
    return binned(matrix, most_bands)


def _train(network: Network, samples: Samples, steps: int) -> None:
    """To the end of the schedule: a few held-out spectra are too noisy to stop by."""
    groups = [
        {
            "params": [each],
            "lr": LEARNING_RATE * min(1, FULL_RATE_INPUTS / each[0].numel()),
            # Adam's own decay is the gradient of the paper's penalty, L2 times the squared weights.
            "weight_decay": 2 * L2 if each.ndim > 1 else 0,
        }
        for each in network.parameters()
    ]
    rates = [group["lr"] for group in groups]
    optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rates, total_steps=steps, pct_start=0.1, cycle_momentum=False
    )
    for spectra, truth in _blended_batches(samples, steps):
        optimiser.zero_grad()
        torch.mean(((network(spectra) - truth) / network.scale) ** 2).backward()
        optimiser.step()
        schedule.step()


def _blended_batches(samples: Samples, count: int) -> Iterator[list[torch.Tensor]]:
    """Mixes of two samples each, so that it learns neither their noise nor their few levels."""
    rows = torch.from_numpy(np.column_stack([samples.spectra, samples.truth])).float()
    for first, second in torch.randint(len(rows), (count, 2, BATCH)):
        blends = torch.lerp(rows[first], rows[second], torch.rand(BATCH, 1))
        yield [blends[:, :-1], blends[:, -1:]]


@torch.no_grad()
def _solve_last_layer(network: Network, samples: Samples) -> None:
    """Dropout and the penalty bend the estimates by a point or so, and this straightens them."""
    network.eval()
    batches, truths = zip(*_blended_batches(samples, LAST_LAYER_BATCHES), strict=True)
    features = torch.cat([network.features(batch) for batch in batches]).double().numpy()
    squares = len(features) * features.var(axis=0).sum() + 1e-12
    target = (torch.cat(truths)[:, 0].double().numpy() - network.level) / network.scale
    ridge = Ridge(LAST_LAYER_PENALTY * squares).fit(features, target)
    network.last.weight[0] = torch.from_numpy(ridge.coef_)
    network.last.bias[0] = ridge.intercept_
