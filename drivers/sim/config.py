"""The size and seed of the simulated bench."""

from pydantic import Field

from drivers.config import Settings

STRIP_SHARE = 1 / 16


class BenchConfig(Settings):
    seed: int = Field(default=0, ge=0)
    samples: int = Field(default=640, ge=16, le=4096)
    bands: int = Field(default=512, ge=8, le=1024)
    line_rate_hz: float = Field(default=100.0, gt=0, le=10_000)
    frame_width: int = Field(default=640, ge=96, le=4096)
    frame_height: int = Field(default=480, ge=96, le=4096)
    white_strip: bool = False  # along the left edge, for the scanner and the camera
    paced: bool = False  # take as long as real instruments would

    @property
    def scan_strip(self) -> tuple[int, int] | None:
        """The strip's first column in a scan, and the one after its last."""
        return (0, round(self.samples * STRIP_SHARE)) if self.white_strip else None

    @property
    def frame_strip(self) -> tuple[int, int] | None:
        return (0, round(self.frame_width * STRIP_SHARE)) if self.white_strip else None
