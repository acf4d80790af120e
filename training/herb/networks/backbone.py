"""A pretrained network, used as it is."""

from torch import Tensor, nn

from training.herb.networks.base import Normalise, timm_network

BACKBONE = "vit_small_patch14_dinov2.lvd142m"
SIDE = 224


class Backbone(nn.Module):
    """The model's own pooled features: for DINOv2, its class token."""

    def __init__(self, name: str = BACKBONE, side: int = SIDE) -> None:
        super().__init__()
        self.network = timm_network(name)
        if hasattr(self.network, "set_input_size"):
            self.network.set_input_size(img_size=(side, side))
        settings = self.network.pretrained_cfg
        self.normalise = Normalise(settings["mean"], settings["std"])
        self.eval()

    def forward(self, pixels: Tensor) -> Tensor:
        return self.network(self.normalise(pixels))
