"""The references in force, drawn over the commissioning baseline."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from edge.measure.balance import CameraReference
from edge.measure.radiometry import RadiometerReference
from edge.measure.references import ScanReference
from edge.records.references import References
from edge.web.language import Language
from edge.web.plots import LinePlot, line_plot

Curves = dict[str, tuple[np.ndarray, np.ndarray]]  # x and y, by title
Arrays = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Panel:
    title: str
    plot: LinePlot


def reference_plots(
    references: References, kinds: Iterable[str], language: Language
) -> Iterator[Panel]:
    fitted = set(kinds)
    for kind, curves_of in CURVES.items():
        current, baseline = references.current(kind), references.baseline(kind)
        if kind not in fitted or current is None or baseline is None:
            continue
        commissioned = curves_of(baseline.arrays, language)
        for title, (x, y) in curves_of(current.arrays, language).items():
            lines = {"baseline": commissioned[title][1], "measured": y}
            yield Panel(title, line_plot(x, lines, height=190, from_zero=True))


def _scanner(arrays: Arrays, language: Language) -> Curves:
    reference = ScanReference.from_arrays(arrays)
    signal, dark = reference.signal, reference.dark
    bands = np.array(reference.settings.wavelength_nm or range(len(signal)))
    return {
        language.say("Scanner white, counts by wavelength"): (bands, np.median(signal, axis=1)),
        language.say("Scanner dark, counts by wavelength"): (bands, np.median(dark, axis=1)),
        language.say("Scanner white, counts along the line"): (
            np.arange(signal.shape[1]),
            signal.mean(axis=0),
        ),
    }


def _radiometer(arrays: Arrays, language: Language) -> Curves:
    reference = RadiometerReference.from_arrays(arrays)
    bands = np.array(reference.wavelength_nm)
    return {
        language.say("Radiometer white by wavelength"): (bands, reference.signal[0]),
        language.say("Radiometer dark by wavelength"): (bands, reference.dark[0]),
    }


def _camera(arrays: Arrays, language: Language) -> Curves:
    level = CameraReference.from_arrays(arrays).white.mean(axis=(0, 2))
    return {language.say("Camera white across the tile"): (np.linspace(0, 100, len(level)), level)}


CURVES: dict[str, Callable[[Arrays, Language], Curves]] = {
    "scanner": _scanner,
    "radiometer": _radiometer,
    "camera": _camera,
}
