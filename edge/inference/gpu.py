"""The one thread that creates, uses and frees a model's CUDA and TensorRT objects."""

import logging
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from types import ModuleType
from typing import Any, TypeVar

from drivers.errors import ConfigError, HerbscreenError
from edge.inference.runner import library

T = TypeVar("T")
log = logging.getLogger("tensorrt")


class GpuError(HerbscreenError):
    """CUDA or TensorRT refused a call."""


class Gpu:
    def __init__(self) -> None:
        self.trt = library("tensorrt", "tensorrt")
        self.cuda = library("pycuda.driver", "tensorrt")
        self.logger = _logger(self.trt)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="gpu")
        try:
            self._context, self.name = self._thread.submit(self._open).result()
        except self.cuda.Error as error:
            self._thread.shutdown()
            raise ConfigError(
                f"The tensorrt back end found no usable GPU ({error}). On a Jetson, the user must "
                "be in the groups video and render."
            ) from error

    def call(self, work: Callable[..., T], *arguments: Any) -> T:
        return self._thread.submit(self._in_context, work, *arguments).result()

    def close(self) -> None:
        if self._context is not None:
            context, self._context = self._context, None
            self._thread.submit(context.detach).result()
            self._thread.shutdown()

    def _open(self) -> tuple[Any, str]:
        self.cuda.init()
        device = self.cuda.Device(0)
        # Modules of one family share a name, and still need their own engines.
        major, minor = device.compute_capability()
        name = f"{device.name()} sm{major}{minor} {device.total_memory() / 2**30:.0f}GB"
        return device.retain_primary_context(), name  # the context that TensorRT itself uses

    def _in_context(self, work: Callable[..., T], *arguments: Any) -> T:
        """A context left pushed would abort the process at exit."""
        self._context.push()
        try:
            return work(*arguments)
        except Exception as error:
            traceback.clear_frames(error.__traceback__)  # or the caller would free their objects
            if isinstance(error, self.cuda.Error):
                raise GpuError(f"CUDA failed: {error}") from error
            raise
        finally:
            self._context.pop()


def checked(result: T | None, step: str) -> T:
    """TensorRT reports failure by returning False or None."""
    if result is None or result is False:
        raise GpuError(f"TensorRT could not {step}. Its log, above, has the cause.")
    return result


@cache
def _logger(trt: ModuleType) -> Any:
    """TensorRT keeps the first logger that it is given, for the life of the process."""
    base: Any = trt.ILogger

    class Logger(base):
        def log(self, severity: Any, message: str) -> None:
            serious = int(severity) <= int(base.Severity.WARNING)
            log.log(logging.WARNING if serious else logging.DEBUG, "%s", message)

    return Logger()
