"""What `fast` deploys: the student's features, and the texture that its middle stages see.

Tuning draws every picture towards one of the herbs, even a carton. The earlier stages still tell
such strangers apart.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 160
TEXTURE_WEIGHT = 0.6  # of each stage, beside the student's own features
BATCH = 32


class Textured(nn.Module):
    def __init__(self, embedder: nn.Sequential, views: Tensor) -> None:
        """`views` are training photos, which set each part's scale and the axes to keep."""
        super().__init__()
        self.normalise, self.trunk, self.narrow = embedder
        self.eval()
        with torch.no_grad():
            batches = [self._parts(batch) for batch in views.split(BATCH)]
        parts = [torch.cat(part) for part in zip(*batches, strict=True)]
        gains = torch.cat(
            [
                (TEXTURE_WEIGHT if number else 1) / _spread(part).expand(part.shape[1])
                for number, part in enumerate(parts)
            ]
        )
        joined = torch.cat(parts, 1) * gains
        axes = torch.linalg.eigh(joined.T @ joined).eigenvectors[:, -WIDTH:]
        self.register_buffer("projection", gains[:, None] * axes)

    def forward(self, pixels: Tensor) -> Tensor:
        return torch.cat(self._parts(pixels), 1) @ self.projection

    def _parts(self, pixels: Tensor) -> list[Tensor]:
        last, stages = self.trunk.forward_intermediates(self.normalise(pixels))
        own = self.narrow(self.trunk.forward_head(last))
        return [functional.normalize(part) for part in (own, *map(_deviation, stages[1:-1]))]


def _deviation(maps: Tensor) -> Tensor:
    centred = maps - maps.mean((2, 3), keepdim=True)
    return (centred * centred).mean((2, 3)).sqrt()


def _spread(part: Tensor) -> Tensor:
    return part.var(0).sum().sqrt().clamp(min=1e-3)
