"""Adds a collected herb to the station's herb model, as a proposal that a person activates."""

import threading
import uuid
from pathlib import Path

from pydantic import BaseModel, ValidationError

from drivers.errors import ConfigError
from edge.assays.herb.enrol import enrol
from edge.inference.bundle import Bundle
from edge.result import utc_now
from edge.station.activation import apply
from edge.station.collect import collection_of
from edge.station.collect_folder import require_id
from edge.station.refusal import RefusalError
from edge.station.station import Station
from edge.storage import replace_durably

_one_at_a_time = threading.Lock()


class Proposal(BaseModel):
    format: int = 1
    herb: str
    model: Path
    grown_from: Path
    can_pass: bool
    passing: tuple[int, int]  # of its own trays, each left out in turn
    others_passing: tuple[int, int]  # other herbs' samples that would pass as it
    account: tuple[str, ...]


def propose(station: Station, herb: str) -> Proposal:
    """Takes the place of any earlier proposal. Screening goes on meanwhile."""
    require_id(herb)
    with _one_at_a_time:
        current = _herb_model(station)
        if current is None or not Bundle(current).has_examples:
            raise RefusalError(
                "Enrolling needs a herb model trained on your own photos, and this station has "
                "none. Collect two herbs or more, and run `edge-cli train herb` on them once."
            )
        name = f"herb-{utc_now()[:10]}-{uuid.uuid4().hex[:6]}"
        out = _proposal_file(station).with_name(name)
        summary = enrol(herb, collection_of(station.config, "herb").folder / herb, current, out)
        figures = Bundle(out).head("onnxruntime").validation["herbs"][summary.herb]
        made = Proposal(
            herb=summary.herb,
            model=out,
            grown_from=current,
            can_pass=summary.can_pass,
            passing=figures["rightly_declared_pass"],
            others_passing=figures["others_pass_as_it"],
            account=summary.lines,
        )
        replace_durably(_proposal_file(station), [made.model_dump_json().encode()])
        return made


def proposal(station: Station) -> Proposal | None:
    """None once the model that it grew from is out of use, since it lacks what was added since."""
    path = _proposal_file(station)
    if not path.exists():
        return None
    try:
        made = Proposal.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise ConfigError(f"{path} is damaged. Remove it, and enrol again.") from error
    if made.format != 1:
        raise ConfigError(f"{path} was written by a newer herbscreen")
    return made if made.grown_from == _herb_model(station) else None


def accept(station: Station, model_name: str) -> None:
    with _one_at_a_time:
        made = proposal(station)
        if made is None or made.model.name != model_name:
            raise RefusalError("The models have changed meanwhile. Enrol the herb again.")
        station.activate(made.model)
        _proposal_file(station).unlink()


def _herb_model(station: Station) -> Path | None:
    return apply(station.config, station.methods.activations)[0].herb


def _proposal_file(station: Station) -> Path:
    return station.config.records_dir.absolute() / "models" / "proposal.json"
