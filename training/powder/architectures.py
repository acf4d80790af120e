"""Every `--arch`. A module is imported only when it is used, so that only the CNNs load torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from drivers.errors import ConfigError
from training.powder.graph import Fitted
from training.powder.samples import Samples


@dataclass(frozen=True)
class Architecture:
    module: str
    function: str = "fit"
    folds: int = 10  # of the outer cross-validation; fewer where a fit is slow
    settings: Mapping[str, Any] = field(default_factory=dict)

    def fit(self, samples: Samples) -> Fitted:
        module = import_module(f"training.powder.{self.module}")
        return getattr(module, self.function)(samples, **self.settings)


def _cnn(*derivatives: int, **settings: int) -> Architecture:
    return Architecture("cnn", folds=3, settings={"derivatives": derivatives, **settings})


ARCHITECTURES = {
    "auto": Architecture("auto"),
    "pls": Architecture("pls"),
    "svr": Architecture("classical", "fit_svr", folds=5),
    "rf": Architecture("classical", "fit_forest", folds=5),
    "cnn": _cnn(0, 1, 2),
    "cnn-raw": _cnn(0),
    "cnn-d1": _cnn(1),
    "cnn-d2": _cnn(2),
    "cnn-compact": _cnn(0, 1, 2, most_bands=64),
}


def architecture(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise ConfigError(f"--arch is one of {', '.join(ARCHITECTURES)}, not {name!r}.")
    return ARCHITECTURES[name]
