"""Counts the models that one test set has scored. Choosing among them by it spends the set."""

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from drivers.files.folders import read_start, visible_files

MARKS = 64
START_BYTES = 65_536


def ledger() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or "~/.local/state"
    return Path(state).expanduser() / "herbscreen" / "evaluations.jsonl"


def count_attempt(data: Path, model_id: str) -> int:
    """Notes this one, and gives how many models have been tried. Raises `OSError`."""
    marks, models = _marks(data), {model_id}
    ledger().parent.mkdir(parents=True, exist_ok=True)
    with ledger().open("a+", encoding="utf-8", errors="replace") as file:
        file.seek(0)
        for line in file:
            with suppress(ValueError):  # a line that a crash cut short
                model, earlier = json.loads(line)
                if 2 * len(marks.intersection(earlier)) > min(len(marks), len(earlier)):
                    models.add(model)
        print(json.dumps([model_id, sorted(marks)]), file=file)
    return len(models)


def _marks(data: Path) -> set[str]:
    """Of a few of its files or rows, so that a set is known when renamed or slightly changed."""
    if data.is_dir():
        samples = [read_start(path, START_BYTES) for path in visible_files(data, [""])]
    else:
        samples = data.read_bytes().splitlines()[1:]  # other sets have the same heading
    return set(sorted({sha256(sample).hexdigest()[:12] for sample in samples})[:MARKS])
