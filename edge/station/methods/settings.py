"""Puts the rest of the station file on record, since its gates bear on verdicts too."""

from edge.config.station import StationConfig
from edge.records.records import Records

CHANGED = "station_file.changed"


def note_settings(config: StationConfig, records: Records) -> None:
    latest = records.log.latest(CHANGED)
    old = latest.fields["new"] if latest else None
    new = config.model_dump(mode="json", exclude={"models", "products", "bench"})
    if new != old:
        records.log.add(CHANGED, None, {"old": old, "new": new})
