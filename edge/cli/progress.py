"""Progress and notes on standard error."""

from edge.cli.output import note
from edge.progress import progress_bar

__all__ = ["note", "progress_bar"]
