"""VGG16 as in "Chinese Herbal Medicine Image Recognition and Retrieval by CNN"."""

import torch
from torch import nn

from training.herb.networks.base import Classifier, Normalise, timm_network

BACKBONE = "vgg16.tv_in1k"
CONV3_1 = 10  # its place among the layers; everything before it stays frozen
POOLED_SIDE = 7


def vgg16(classes: int, side: int, backbone: str) -> tuple[nn.Module, Classifier]:
    """The convolutions, and the dense layers, whose features are the second one's."""
    source = timm_network(backbone)
    source.features[:CONV3_1].requires_grad_(False)
    layers, first = [Normalise(), source.features], _as_linear(source.pre_logits.fc1)
    resize = nn.Upsample(POOLED_SIDE, mode="bilinear")
    if side // 32 > POOLED_SIDE:
        layers.append(resize)
    elif side // 32 < POOLED_SIDE:
        _absorb(first, resize, side // 32)
    dense = [first, nn.ReLU(), nn.Dropout(0.5), _as_linear(source.pre_logits.fc2), nn.ReLU()]
    top = Classifier(nn.Sequential(*dense), source.pre_logits.fc2.out_channels, classes)
    nn.init.normal_(top.logits.weight, std=0.01)
    nn.init.zeros_(top.logits.bias)
    return nn.Sequential(*layers, nn.Flatten()), top


@torch.no_grad()
def _absorb(linear: nn.Linear, enlarge: nn.Module, side: int) -> None:
    """Makes the layer take small maps as it would take them enlarged, with fewer weights."""
    spread = enlarge(torch.eye(side * side).view(-1, 1, side, side)).flatten(1)
    weights = linear.weight.view(linear.out_features, -1, POOLED_SIDE**2) @ spread.T
    linear.weight = nn.Parameter(weights.flatten(1))
    linear.in_features = linear.weight.shape[1]


def _as_linear(convolution: nn.Conv2d) -> nn.Linear:
    """timm keeps these layers as convolutions, which train several times slower on a CPU."""
    linear = nn.Linear(convolution.weight[0].numel(), convolution.out_channels, device="meta")
    linear.weight = nn.Parameter(convolution.weight.detach().flatten(1))
    linear.bias = convolution.bias
    return linear
