"""Networks that turn a leaf's two views into features."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.onnx_graph import to_onnx


class BothViews(nn.Module):
    """A photo network's features of each view, side by side."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, views: Tensor) -> Tensor:
        outline, blade = views.float().chunk(2, dim=1)
        return torch.cat(self.network(torch.cat([outline, blade])).chunk(2), dim=1)


class Sketch(nn.Module):
    """The main axes of coarse views: enough for simulated leaves, in a few hundred kilobytes."""

    CELL = 4
    WIDTH = 24

    def __init__(self, views: np.ndarray) -> None:
        super().__init__()
        cells = self._cells(torch.from_numpy(views))
        centre = cells.mean(0)
        _, strengths, axes = torch.linalg.svd(cells - centre, full_matrices=False)
        self.register_buffer("centre", centre)
        self.register_buffer("axes", (axes / strengths[:, None].sqrt())[: self.WIDTH].T.clone())

    def _cells(self, views: Tensor) -> Tensor:
        return functional.avg_pool2d(views.float().permute(0, 3, 1, 2) / 255, self.CELL).flatten(1)

    def forward(self, views: Tensor) -> Tensor:
        return (self._cells(views) - self.centre) @ self.axes


def views_graph(network: nn.Module, side: int) -> bytes:
    example = np.random.default_rng(0).integers(256, size=(1, 2 * side, side, 3), dtype=np.uint8)
    return to_onnx(network, example, dynamic_batch=False)
