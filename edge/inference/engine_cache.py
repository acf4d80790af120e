"""TensorRT engines that passed the gate on this device, by model, TensorRT version and GPU."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from drivers.errors import ConfigError
from edge.inference.bundle import Bundle
from edge.inference.gpu import Gpu
from edge.inference.manifest import checksum
from edge.storage import replace_durably

VERSION = 1


@dataclass(frozen=True)
class Engine:
    plan: bytes
    dla_core: int | None


class EngineCache:
    """An engine's file is a line of checksum, a line of JSON, and TensorRT's plan."""

    def __init__(self, folder: Path | None, gpu: Gpu) -> None:
        home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self.folder = folder or home / "herbscreen" / "engines"
        self._device = f"TensorRT {gpu.trt.__version__} on {gpu.name}"
        self._stem = re.sub(r"[^\w.]+", "-", self._device).lower()

    def load(self, bundle: Bundle) -> Engine:
        path = self._path(bundle)
        if not path.exists():
            raise self.unusable(bundle, f"has not been built for {self._device}")
        seal, _, body = path.read_bytes().partition(b"\n")
        if seal != checksum(body).encode():
            raise self.unusable(bundle, "is damaged")
        line, _, plan = body.partition(b"\n")
        header = json.loads(line)
        if header.get("key") != self._key(bundle):
            raise self.unusable(bundle, "was built for another model, device or version")
        return Engine(plan, header["dla_core"])

    def store(self, bundle: Bundle, engine: Engine) -> None:
        header = json.dumps({"key": self._key(bundle), "dla_core": engine.dla_core})
        body = header.encode() + b"\n" + engine.plan
        replace_durably(self._path(bundle), [checksum(body).encode(), b"\n", body])

    def timings(self) -> bytes:
        path = self.folder / f"{self._stem}.timing"
        return path.read_bytes() if path.exists() else b""

    def store_timings(self, timings: bytes) -> None:
        replace_durably(self.folder / f"{self._stem}.timing", [timings])

    def unusable(self, bundle: Bundle, cause: str) -> ConfigError:
        return ConfigError(
            f"The TensorRT engine of {bundle.folder} in {self.folder} {cause}. Build it with "
            f"`edge-cli export --build-engines {bundle.folder}`; for a station, add `--config`."
        )

    def _key(self, bundle: Bundle) -> list[object]:
        return [VERSION, bundle.engine_id, self._device]

    def _path(self, bundle: Bundle) -> Path:
        return self.folder / f"{bundle.engine_id[:16]}-{self._stem}.engine"
