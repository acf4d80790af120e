"""Counts with their confidence bounds."""

from dataclasses import dataclass

from scipy.stats import binomtest


@dataclass(frozen=True)
class Proportion:
    count: int
    total: int

    @property
    def interval(self) -> tuple[float, float]:
        """The exact two-sided 95% interval."""
        if not self.total:
            return 0.0, 1.0
        low, high = binomtest(int(self.count), int(self.total)).proportion_ci()
        return float(low), float(high)

    def as_json(self) -> dict[str, float | None]:
        low, high = self.interval
        rate = float(self.count / self.total) if self.total else None
        counts = {"count": int(self.count), "total": int(self.total)}
        return {**counts, "rate": rate, "low": low, "high": high}

    def __str__(self) -> str:
        if not self.total:
            return "0 of 0"
        low, high = self.interval
        return f"{self.count} of {self.total}, {self.count / self.total:.1%} ({low:.1%}-{high:.1%})"
