"""VGG16 as in "Chinese Herbal Medicine Image Recognition and Retrieval by CNN"."""

from torch import nn

from training.herb.networks.base import Classifier, Normalise, timm_network

BACKBONE = "vgg16.tv_in1k"
CONV3_1 = 10  # its place among the layers; everything before it stays frozen
POOLED_SIDE = 7


def vgg16(classes: int, side: int, backbone: str) -> Classifier:
    """The features are the second fully connected layer's, unnormalised."""
    source = timm_network(backbone)
    source.features[:CONV3_1].requires_grad_(False)
    layers = [Normalise(), source.features]
    if side // 32 != POOLED_SIDE:
        layers.append(nn.Upsample(POOLED_SIDE, mode="bilinear"))
    layers += [nn.Flatten(), _as_linear(source.pre_logits.fc1), nn.ReLU(), nn.Dropout(0.5)]
    layers += [_as_linear(source.pre_logits.fc2), nn.ReLU()]
    network = Classifier(nn.Sequential(*layers), source.pre_logits.fc2.out_channels, classes)
    nn.init.normal_(network.logits.weight, std=0.01)
    nn.init.zeros_(network.logits.bias)
    return network


def _as_linear(convolution: nn.Conv2d) -> nn.Linear:
    """timm keeps these layers as convolutions, which train several times slower on a CPU."""
    linear = nn.Linear(convolution.weight[0].numel(), convolution.out_channels, device="meta")
    linear.weight = nn.Parameter(convolution.weight.detach().flatten(1))
    linear.bias = convolution.bias
    return linear
