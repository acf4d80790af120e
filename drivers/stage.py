"""A linear stage on the X axis of a GRBL 1.1 controller."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from drivers.config import GrblConfig
from drivers.errors import InstrumentError
from drivers.grbl_link import GrblLink, Status
from drivers.serial_line import SerialLine

log = logging.getLogger(__name__)

INCHES, HOMING_DIRECTION, HOMING_RATE, PULL_OFF = 13, 23, 25, 27
TOP_RATE, ACCELERATION, TRAVEL = 110, 120, 130
POLL_S = 0.2  # GRBL's limit for status queries
OVERRUN_S = 0.5  # steady motion past the scan's end, since the camera starts a little late
HOMING_AXES_S = 20.0  # for slow approaches and pull-offs
POSITION_TOLERANCE_MM = 0.05
SPEED_TOLERANCE = 0.02


class GrblStage:
    simulated = False

    def __init__(self, config: GrblConfig) -> None:
        self._config = config
        self._line = SerialLine("stage", config.port, config.baud, config.timeout_s)
        self._link = GrblLink(self._line, config.timeout_s)
        self._settings: dict[int, float] = {}
        self._rest_mm = 0.0
        self._returning = False

    def open(self) -> None:
        self._line.open()
        try:
            self._link.reset()
            self._read_settings()
            if self._config.home:
                seek_s = 60 * self._settings[TRAVEL] / max(self._settings[HOMING_RATE], 1)
                self._link.command("$H", 1.5 * seek_s + HOMING_AXES_S)
            self._rest_mm = self._status("Idle").x_mm  # `ok` alone does not prove that it homed
        except BaseException:
            self._line.close()
            raise

    def close(self) -> None:
        """Lets a return trip end, since reopening would reset the controller in mid-move."""
        if self._returning:
            with suppress(InstrumentError):
                self._wait_at_rest()
        self._returning = False
        self._line.close()

    def check(self) -> None:
        self._status("Idle", "Run")

    @contextmanager
    def sweep(self, length_mm: float, speed_mm_s: float) -> Iterator[None]:
        """The return trip is only started on leaving, so that the verdict need not wait for it."""
        self.check()
        run_up_mm = speed_mm_s**2 / (2 * self._settings[ACCELERATION])
        first_line_mm = max(self._config.start_mm, run_up_mm)
        total_mm = first_line_mm + length_mm + OVERRUN_S * speed_mm_s + run_up_mm
        self._check_possible(total_mm, speed_mm_s)
        self._wait_at_rest()
        try:
            self._move(f"G1 X{self._direction * total_mm:.3f} F{speed_mm_s * 60:.3f}")
            self._wait_for_first_line(first_line_mm, speed_mm_s)
            yield
            self.check()
            self._return_from(self._direction * total_mm)
        except BaseException:
            self._abort()
            raise

    @property
    def _direction(self) -> int:
        """Away from the home switch."""
        home_at_positive_end = not int(self._settings[HOMING_DIRECTION]) & 1
        return -1 if self._config.home and home_at_positive_end else 1

    def _read_settings(self) -> None:
        self._settings = self._link.settings()
        for number in (INCHES, HOMING_DIRECTION, HOMING_RATE, PULL_OFF):
            if number not in self._settings:
                raise self._line.error(f"did not list its setting ${number}. Is it GRBL 1.1?")
        for number in (TOP_RATE, ACCELERATION, TRAVEL):
            if self._settings.get(number, 0) <= 0:
                raise self._line.error(f"needs a value above 0 for ${number}")
        if self._settings[INCHES]:
            raise self._line.error("reports inches. Set $13=0")

    def _check_possible(self, total_mm: float, speed_mm_s: float) -> None:
        """GRBL itself would lower the speed without a word."""
        if speed_mm_s * 60 > self._settings[TOP_RATE]:
            raise self._line.error(
                f"needs {speed_mm_s * 60:.0f} mm/min for square pixels, but its $110 is "
                f"{self._settings[TOP_RATE]:g}. Raise $110 or lower the line rate"
            )
        travel_mm = self._settings[TRAVEL] - self._settings[PULL_OFF]
        if total_mm > travel_mm:
            raise self._line.error(
                f"needs {total_mm:.0f} mm for the scan with its run-up, but can travel "
                f"{travel_mm:g} ($130). Shorten the scan or lower the line rate"
            )

    def _status(self, *expected: str) -> Status:
        status = self._link.status()
        if status.state not in expected:
            raise self._line.error(
                f"is in the state {status.state}, not {' or '.join(expected)}. "
                "Clear its path, release any stop button, and home it"
            )
        return status

    def _move(self, motion: str) -> None:
        self._link.command(f"G21 G91 G94 {motion}")

    def _return_from(self, offset_mm: float) -> None:
        self._move(f"G0 X{-offset_mm:.3f}")
        self._returning = True

    def _wait(self, goal: str, seconds_left: Callable[[], float], expected_s: float) -> None:
        deadline = time.monotonic() + 2 * expected_s + self._config.timeout_s
        while (left := seconds_left()) > 0:
            if time.monotonic() > deadline:
                raise self._line.error(f"did not {goal} in time. Check that it moves freely")
            time.sleep(min(left, POLL_S))

    def _wait_at_rest(self) -> None:
        def seconds_left() -> float:
            status = self._status("Idle", "Run")
            there = abs(status.x_mm - self._rest_mm) < POSITION_TOLERANCE_MM
            return 0 if there and status.state == "Idle" else POLL_S

        self._returning = False
        whole_trip_s = 60 * self._settings[TRAVEL] / self._settings[TOP_RATE] + self._braking_s()
        self._wait("return to rest", seconds_left, whole_trip_s)

    def _wait_for_first_line(self, first_line_mm: float, speed_mm_s: float) -> None:
        def seconds_left() -> float:
            status = self._status("Idle", "Run")
            early_s = (first_line_mm - abs(status.x_mm - self._rest_mm)) / speed_mm_s
            if early_s < -OVERRUN_S:
                raise self._line.error("passed the tray's edge before the scan began. Scan again")
            feed = speed_mm_s if status.feed_mm_s is None else status.feed_mm_s
            # GRBL reports whole mm/min.
            steady = abs(feed - speed_mm_s) <= SPEED_TOLERANCE * speed_mm_s + 1 / 60
            return early_s if steady and status.state == "Run" else max(early_s, POLL_S / 10)

        self._wait("reach its speed", seconds_left, 2 * first_line_mm / speed_mm_s)

    def _braking_s(self) -> float:
        return self._settings[TOP_RATE] / 60 / self._settings[ACCELERATION]

    def _abort(self) -> None:
        """Hold, and reset only once still: a reset in motion loses the position."""

        def seconds_left() -> float:
            return POLL_S if self._link.status().state in ("Run", "Hold:1") else 0

        try:
            self._link.hold()
            self._wait("stop", seconds_left, self._braking_s())
            self._link.reset()
            self._return_from(self._status("Idle").x_mm - self._rest_mm)
        except InstrumentError as error:
            log.warning("The stage could not be brought back: %s", error)
            self._line.close()
