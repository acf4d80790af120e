"""The health message as Prometheus text."""

from collections.abc import Iterator, Mapping

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from edge.station.health import Health

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def prometheus_text(health: Health) -> str:
    return generate_latest(_HealthCollector(health)).decode()


class _HealthCollector:
    """A figure that is unknown has no sample."""

    def __init__(self, health: Health) -> None:
        self._health = health
        self._labels = {"station": health.station, "simulated": str(health.simulated).lower()}

    def collect(self) -> Iterator[Metric]:
        health = self._health
        gauges = {
            "ok": ("1 when there are no faults", health.ok),
            "controls_ok": (
                "1 when controls have run, and none is failed or due",
                health.controls_ok,
            ),
            "uptime_seconds": ("Since the station started", health.uptime_s),
            "broker_connected": ("1 while connected", health.broker_connected),
            "queue_depth": ("Results waiting for the broker", health.queue_depth),
            "set_aside": ("Results that the broker refused", health.set_aside),
            "disk_free_bytes": ("On the disk of the records", health.disk_free_mb * 1e6),
        }
        for name, (meaning, value) in gauges.items():
            yield self._family(name, meaning, None, {"": value})
        yield from self._labelled()

    def _labelled(self) -> Iterator[Metric]:
        health = self._health
        instruments = {name: found.ok for name, found in health.instruments.items()}
        valid = {kind: found.valid for kind, found in health.references.items()}
        ages = {kind: found.age_s for kind, found in health.references.items()}
        percentiles = {"50": health.latency_p50_ms, "99": health.latency_p99_ms}
        latencies = {rank: ms / 1000 for rank, ms in percentiles.items() if ms is not None}
        yield self._family("instrument_ok", "1 while it answers", "instrument", instruments)
        yield self._family("reference_valid", "1 while it can be used", "reference", valid)
        yield self._family("reference_age_seconds", "Since it was taken", "reference", ages)
        yield self._family("temperature_celsius", "By thermal zone", "zone", health.temperatures_c)
        yield self._family("latency_seconds", "Trigger to verdict", "percentile", latencies)
        yield self._family("results_total", "Stored results", "verdict", health.results)

    def _family(
        self, name: str, meaning: str, label: str | None, values: Mapping[str, float | None]
    ) -> Metric:
        kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
        family = kind(f"herbscreen_{name}", meaning)
        for key, value in values.items():
            if value is not None:
                labels = {**self._labels, label: key} if label else self._labels
                family.add_sample(f"herbscreen_{name}", labels, value)
        return family
