"""The errors that a user can mend. Each message says what was expected, found, and what to do."""

import shlex
import sys


def install_command(extra: str) -> str:
    """It works from any folder, and for the environment that runs, whether or not it is active."""
    return f"{shlex.quote(sys.executable)} -m pip install 'herbscreen[{extra}]'"


class HerbscreenError(Exception):
    """The root of every error raised on purpose."""


class ConfigError(HerbscreenError):
    """Bad usage or configuration, an unusable bundle, or a missing library."""


class UnreadableError(HerbscreenError):
    """A file that cannot be read as what it should be."""


class InstrumentError(HerbscreenError):
    """An instrument that is absent, silent, or answering nonsense."""


class FrozenCameraError(InstrumentError):
    """A camera that repeats one frame."""


class IncompleteScanError(InstrumentError):
    """A scan that lost too many lines or ended early."""


class StageStoppedError(InstrumentError):
    """A stage that may not move again until an operator resumes it."""


class RestartNeededError(InstrumentError):
    """An instrument that only a new process can open again."""
