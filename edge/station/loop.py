"""The always-on loop: looks for trays and captures, and keeps an eye on the instruments."""

import logging
import threading
import time

from drivers.errors import HerbscreenError
from edge.measure.presence import TrayDetector
from edge.result import Result
from edge.station.station import Station
from edge.station.watched_folder import WatchedFolder

log = logging.getLogger(__name__)

TICK_S = 0.25
CHECK_EVERY_S = 2.0


class Loop(threading.Thread):
    def __init__(self, station: Station) -> None:
        super().__init__(name="loop")
        self._station = station
        self._detector = TrayDetector()
        self._ticked = self._checked = time.monotonic()
        folder = station.config.trigger.watched_folder
        self._folder = folder and WatchedFolder(folder.path, station.db, folder.white is None)
        station.subscribe(self._await_next_tray)

    def run(self) -> None:
        """Until the station stops."""
        while not self._station.stopping.wait(TICK_S):
            with self._station.if_idle() as idle:
                if idle:
                    self._tick()
                    self._ticked = time.monotonic()

    def silent_s(self) -> float:
        """Since the loop, or a command that keeps it waiting, last made progress."""
        activity = self._station.activity
        return time.monotonic() - max(self._ticked, activity.advanced if activity else 0)

    def _tick(self) -> None:
        station = self._station
        if time.monotonic() - self._checked >= CHECK_EVERY_S:
            station.rig.check()
            self._checked = time.monotonic()
        try:
            if station.config.trigger.on_tray and self._tray_arrived():
                station.screen(station.waiting.take())
            if self._folder:
                self._screen_next_capture(self._folder)
        except HerbscreenError as error:
            log.error("A tray was not screened. %s", error)

    def _tray_arrived(self) -> bool:
        view = self._station.look()
        return view is not None and self._detector.see(view)

    def _screen_next_capture(self, folder: WatchedFolder) -> None:
        dropped = folder.poll()
        self._station.notices["watched folder"] = folder.fault
        if dropped:
            declaration = self._station.waiting.take(arrived=dropped.first_seen)
            self._station.screen(declaration, cube=dropped.path)

    def _await_next_tray(self, _: Result) -> None:
        """A tray screened by command must not also trigger itself."""
        self._detector = TrayDetector()
        self._ticked = time.monotonic()
