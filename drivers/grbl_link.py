"""The GRBL 1.1 dialogue: commands, status reports, alarms and resets."""

import re
from dataclasses import dataclass

from drivers.errors import InstrumentError
from drivers.serial_line import SerialLine

STATUS_QUERY, HOLD, RESET = "?", "!", "\x18"
RESET_RETRY_S = 1.0
NUMBER = r"-?\d{1,9}(?:\.\d+)?"
STATUS = re.compile(
    rf"<(?P<state>[A-Za-z]+(?::\d)?)\|[MW]Pos:(?P<x>{NUMBER})(?:,{NUMBER})*(?P<rest>\|[^<>]*)?>"
)
FEED = re.compile(rf"\|FS?:({NUMBER})")
SETTING = re.compile(rf"\$(\d{{1,3}})=({NUMBER})")
ALARMS = {
    "1": "it ran into a limit switch. Clear its path",
    "2": "the move is beyond its soft limits. Check $130 and the scan's length",
    "3": "it was reset while moving",
    **dict.fromkeys(("6", "7", "8", "9", "10"), "homing failed. Check the switch and its wiring"),
}
ERRORS = {
    "5": "homing is off. Set $22=1, or `home: false` in the station file",
    "8": "it is still moving",
    "9": "it is locked by an alarm",
}


@dataclass(frozen=True)
class Status:
    state: str
    x_mm: float  # machine or work position, as $10 has it; only differences are used
    feed_mm_s: float | None


def parse_status(line: str) -> Status | None:
    if not (found := STATUS.fullmatch(line)):
        return None
    feed = FEED.search(found["rest"] or "")
    return Status(found["state"], float(found["x"]), float(feed[1]) / 60 if feed else None)


class GrblLink:
    def __init__(self, line: SerialLine, timeout_s: float) -> None:
        self._line, self._timeout_s = line, timeout_s

    def command(self, text: str, seconds: float | None = None) -> list[str]:
        """The lines before `ok`."""
        self._line.write(text + "\n")  # CR LF would count as two lines
        lines: list[str] = []
        for line in self._line.lines(seconds):
            self._raise_if_alarm(line)
            if line == "ok":
                return lines
            if line.startswith("error:"):
                meaning = ERRORS.get(line.removeprefix("error:"), "see GRBL's list of errors")
                raise self._line.error(f"refused {text!r} with {line[:20]!a}: {meaning}")
            lines.append(line)
        raise self._line.silence()

    def status(self, seconds: float | None = None) -> Status:
        self._line.write(STATUS_QUERY)
        for line in self._line.lines(seconds):
            self._raise_if_alarm(line)
            if status := parse_status(line):
                return status
        raise self._line.silence()

    def settings(self) -> dict[int, float]:
        found = (SETTING.match(line) for line in self.command("$$"))
        return {int(setting[1]): float(setting[2]) for setting in found if setting}

    def hold(self) -> None:
        self._line.write(HOLD)

    def reset(self) -> None:
        """Repeated, since a board that restarts as its port opens is deaf for a while."""
        for _ in range(int(self._timeout_s / RESET_RETRY_S) + 1):
            self._line.discard()
            self._line.write(RESET)
            for line in self._line.lines(min(RESET_RETRY_S, self._timeout_s)):
                if line.startswith("Grbl"):
                    if " 1.1" not in line:
                        raise self._line.error(f"must run GRBL 1.1, and says {line[:40]!a}")
                    return
        raise self._line.silence()

    def _raise_if_alarm(self, line: str) -> None:
        if line.startswith("ALARM:"):
            raise self._alarm(line)
        if line.startswith("Grbl"):
            raise self._line.error("restarted by itself. Check its power supply")

    def _alarm(self, line: str) -> InstrumentError:
        meaning = ALARMS.get(line.removeprefix("ALARM:"), "see GRBL's list of alarms")
        return self._line.error(f"raised {line[:20]!a}: {meaning}")
