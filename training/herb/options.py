"""What a user can choose about a herb model."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path


class Arch(str, Enum):
    ACCURATE = "accurate"
    FAST = "fast"
    MSPYRANET = "mspyranet"
    VGG16 = "vgg16"


class Size(str, Enum):
    COMPACT = "compact"
    PAPER = "paper"


class Branch(str, Enum):
    POINT = "1x1"
    LOCAL = "3x3"
    DILATED = "dilated"


@dataclass(frozen=True)
class Options:
    arch: Arch = Arch.ACCURATE
    negatives: Path | None = None
    backbone: str | None = None
    student: str | None = None
    size: Size = Size.COMPACT
    without: tuple[Branch, ...] = ()
    distil: bool = False
    frozen: bool = False
    side: int | None = None
    epochs: int | None = None
    batch: int | None = None
    minutes: float | None = None
    seed: int = 0
    checkpoint: Path | None = None

    @property
    def view_side(self) -> int:
        compact = self.arch is Arch.MSPYRANET and self.size is Size.COMPACT
        return self.side or (96 if compact else 224)
