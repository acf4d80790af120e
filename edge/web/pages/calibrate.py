"""Guided references and control samples, and the station's health."""

from starlette.responses import Response

from edge.station.control_samples import judge_controls, screen_control
from edge.station.refusal import RefusalError
from edge.station.screening import CONTROL_SOURCE
from edge.verdict import Verdict
from edge.web.reference_plots import reference_plots
from edge.web.visit import Visit, route

GENUINE_CONTROL = f"{CONTROL_SOURCE}genuine"


def guide(visit: Visit) -> Response:
    station = visit.station
    health, failed = station.health(), station.controls.failing()
    return visit.page(
        "calibrate.html",
        health=health,
        products=visit.products,
        genuine=station.results.get(visit.text("genuine")),
        failed=failed,
        likeliest=next(iter(failed or station.config.products), None),
        panels=list(reference_plots(station.references, health.references, visit.language)),
    )


def dark(visit: Visit) -> Response:
    visit.station.take_dark()
    return visit.go("/calibrate", done="dark")


def white(visit: Visit) -> Response:
    visit.station.take_white(baseline="baseline" in visit.fields)
    return visit.go("/calibrate", done="white")


def genuine_control(visit: Visit) -> Response:
    result = screen_control(visit.station, visit.text("product"), "genuine")
    return visit.go("/calibrate", genuine=result.id)


def spiked_control(visit: Visit) -> Response:
    genuine = visit.station.results.latest()
    if not genuine or (genuine.id, genuine.source) != (visit.text("genuine"), GENUINE_CONTROL):
        raise RefusalError("The spiked control must directly follow the genuine one. Start again.")
    spiked = screen_control(visit.station, genuine.declared or "", "spiked")
    outcome = judge_controls(visit.station, genuine, spiked)
    if outcome.ok:
        return visit.go("/calibrate", done="controls")
    passes = sum(result.verdict is Verdict.PASS for result in outcome.in_doubt)
    return visit.go("/calibrate", in_doubt=passes)


def health(visit: Visit) -> Response:
    return visit.page("health.html", health=visit.station.health())


ROUTES = [
    route("/calibrate", guide),
    route("/calibrate/dark", dark, "POST"),
    route("/calibrate/white", white, "POST"),
    route("/calibrate/genuine", genuine_control, "POST"),
    route("/calibrate/spiked", spiked_control, "POST"),
    route("/health", health),
]
