"""An evaluation as one self-contained HTML page, with its figures as JSON beside it."""

import base64
import io
import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from matplotlib import rc_context
from matplotlib.figure import Figure


@dataclass(frozen=True)
class Section:
    heading: str
    text: str = ""
    rows: Sequence[Mapping[str, Any]] = ()  # a table; the keys are its column names
    plot: Figure | None = None


@dataclass(frozen=True)
class Report:
    title: str
    headlines: Sequence[str]
    sections: Sequence[Section]
    figures: Mapping[str, Any]

    def write(self, folder: Path) -> Path:
        pages = jinja2.Environment(loader=jinja2.PackageLoader("training", "."), autoescape=True)
        pages.filters["data_url"] = _data_url
        folder.mkdir(parents=True, exist_ok=True)
        page = folder / "report.html"
        page.write_text(pages.get_template("report.html").render(report=self), encoding="utf-8")
        figures = json.dumps(self.figures, indent=1, ensure_ascii=False, allow_nan=False)
        (folder / "report.json").write_text(figures, encoding="utf-8")
        return page


def _data_url(plot: Figure) -> str:
    """SVG that keeps text as text, so that the browser's fonts show Chinese names."""
    picture = io.BytesIO()
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        plot.savefig(picture, format="svg", bbox_inches="tight")
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
