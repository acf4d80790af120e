"""What every photo network shares: uint8 pixels in, features out."""

from collections.abc import Sequence

import timm
import torch
from torch import Tensor, nn

from drivers.errors import ConfigError

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


class Normalise(nn.Module):
    """uint8 N x H x W x 3 to standardised N x 3 x H x W."""

    def __init__(
        self, mean: Sequence[float] = IMAGENET_MEAN, std: Sequence[float] = IMAGENET_STD
    ) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(mean, dtype=torch.float32).view(3, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(std, dtype=torch.float32).view(3, 1, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        return (pixels.float().permute(0, 3, 1, 2) - self.mean) / self.std


class Classifier(nn.Module):
    """Gives features and logits. Only `embedder` is deployed: the bundle's head is fitted on it."""

    def __init__(self, embedder: nn.Module, width: int, classes: int) -> None:
        super().__init__()
        self.embedder = embedder
        self.logits = nn.Linear(width, classes)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        features = self.embedder(pixels)
        return features, self.logits(features)


def timm_network(name: str) -> nn.Module:
    """A pretrained timm model without its classifier. `name` may be `local-dir:FOLDER`."""
    try:
        return timm.create_model(name, pretrained=True, num_classes=0)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise ConfigError(
            f"Cannot load the backbone {name}: {error}. Its first use needs the Hugging Face Hub; "
            "without a network, copy its folder here and pass --backbone local-dir:FOLDER"
        ) from error
