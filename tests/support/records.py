"""Results for tests that need no station."""

from edge.result import Result


def make_result(verdict="pass", **fields):
    defaults = {"reasons": ("made_up",), "summary": "Made up.", "elapsed_ms": 1, "simulated": True}
    return Result(verdict=verdict, **{**defaults, **fields})
