"""MSPyraNet (doi:10.3390/app15084271): ConvNeXt V2's frame around multi-scale FACN blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from timm.layers import LayerNorm2d
from timm.layers.grn import GlobalResponseNorm
from torch import Tensor, nn

from training.herb.networks.base import Classifier, Normalise

FEATURES = 128
KERNEL_AND_DILATION = {"1x1": (1, 1), "3x3": (3, 1), "dilated": (3, 2)}


@dataclass(frozen=True)
class Dimensions:
    depths: tuple[int, ...]
    widths: tuple[int, ...]


SIZES = {
    "paper": Dimensions((3, 3, 27, 3), (128, 256, 512, 1024)),
    "compact": Dimensions((1, 1, 2), (24, 48, 96)),
}


def _conv_norm_relu(inputs: int, outputs: int, kernel: int, dilation: int = 1) -> nn.Module:
    padding = dilation * (kernel // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=padding, dilation=dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class FACNBlock(nn.Module):
    def __init__(self, width: int, branches: Sequence[str]) -> None:
        super().__init__()
        self.norm = LayerNorm2d(width)
        self.branches = nn.ModuleList(
            _conv_norm_relu(width, width, *KERNEL_AND_DILATION[name]) for name in branches
        )
        self.fuse = nn.Sequential(
            _conv_norm_relu((len(branches) + 1) * width, width, 1),
            nn.GELU(),
            GlobalResponseNorm(width, channels_last=False),
            nn.Conv2d(width, width, 1),
        )

    def forward(self, x: Tensor) -> Tensor:
        normed = self.norm(x)
        return x + self.fuse(torch.cat([normed, *(branch(normed) for branch in self.branches)], 1))


def mspyranet(
    classes: int,
    size: Dimensions,
    normalise: Normalise,
    branches: Sequence[str] = (*KERNEL_AND_DILATION,),
) -> Classifier:
    width = size.widths[0]
    stem = nn.Conv2d(3, width, 4, stride=4)
    # With a bias near zero, the norm after it would make a pale brown and a dark one the same.
    nn.init.normal_(stem.get_parameter("bias"))
    layers = [normalise, stem, LayerNorm2d(width)]
    for stage, (depth, wider) in enumerate(zip(size.depths, size.widths, strict=True)):
        if stage:
            layers += [LayerNorm2d(width), nn.Conv2d(width, wider, 2, stride=2)]
        width = wider
        layers += [FACNBlock(width, branches) for _ in range(depth)]
    layers += [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.LayerNorm(width)]
    layers += [nn.Linear(width, FEATURES), nn.ReLU()]
    return Classifier(nn.Sequential(*layers), FEATURES, classes)
