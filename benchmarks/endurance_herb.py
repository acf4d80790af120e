"""A soak over HTTP with your own herb model, on real photos through the replay camera.

    python -m benchmarks.endurance_herb MODEL PHOTOS [TRAYS]

PHOTOS has a sub-folder for each herb. One tray in four is rightly declared, and so is also checked
for foreign matter.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.endurance import Soak, report, running, soak_with
from drivers.files.photos import find_photos
from tests.support.system import free_port
from training.identity_scores import SACKS_A_LOT


def soak(folder: Path, model: Path, photos: Path, trays: int) -> Soak:
    herbs, port = [photo.parent.name for photo in find_photos(photos)], free_port()
    settings = {
        "camera": {"type": "replay", "path": str(photos)},
        "models": {"herb": str(model)},
        "web": {"port": port},
    }
    with (
        running(folder, **settings) as (service, _, listener),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http,
    ):

        def ask(number: int) -> None:
            lot, sack = divmod(number - 1, SACKS_A_LOT)
            shown = number - 1 + (len(herbs) // 2 if number % 4 else 0)
            tray = {"declared": herbs[shown % len(herbs)], "lot": f"L{lot}", "sack": f"S{sack}"}
            http.post("/api/screen", json=tray).raise_for_status()

        return soak_with(ask, service, listener, trays, warm_up=max(1, trays // 20))


def main(model: str, photos: str, trays: str = "20000") -> None:
    with TemporaryDirectory() as folder:
        outcome = soak(Path(folder), Path(model).absolute(), Path(photos).absolute(), int(trays))
    report(outcome)
    sys.exit(not outcome.met)


if __name__ == "__main__":
    main(*sys.argv[1:])
