"""A genuine control that must pass, and a spiked one that must not."""

from typing import Literal, NamedTuple

from drivers.errors import ConfigError
from edge.result import Result
from edge.station.declaration import Declaration
from edge.station.screening import CONTROL_SOURCE
from edge.station.station import Station
from edge.verdict import Verdict

ControlKind = Literal["genuine", "spiked"]
# An unusable measurement of the spiked control proves nothing, so it too is a failure.
EXPECTED = {"genuine": {Verdict.PASS}, "spiked": {Verdict.FAIL, Verdict.REVIEW}}


class ControlOutcome(NamedTuple):
    ok: bool
    in_doubt: list[Result]  # after a failure, the results since the last good controls


def screen_control(station: Station, product: str, kind: ControlKind) -> Result:
    if product not in station.methods.products:
        known = ", ".join(station.methods.products)
        raise ConfigError(f"The station has no product {product!r}. It has: {known}")
    tray = {"genuine": "genuine", "spiked": "substituted"}[kind] if station.bench else None
    with station.busy("screening"):
        result = station.screen(Declaration(declared=product, tray=tray), control=kind)
        assert result.seq is not None
        if result.verdict not in EXPECTED[kind]:  # at once: the other control may never come
            station.controls.record(product, False, result.seq)
    return result


def judge_controls(station: Station, genuine: Result, spiked: Result) -> ControlOutcome:
    assert genuine.declared is not None
    assert spiked.seq is not None
    ok = genuine.verdict in EXPECTED["genuine"] and spiked.verdict in EXPECTED["spiked"]
    last_good = station.controls.last_good_seq(genuine.declared)
    station.controls.record(genuine.declared, ok, spiked.seq)
    since = [] if ok else station.results.since(last_good)
    goods = [result for result in since if not (result.source or "").startswith(CONTROL_SOURCE)]
    return ControlOutcome(ok=ok, in_doubt=goods)
