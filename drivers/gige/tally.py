"""Which lines of a scan arrived."""

from drivers.errors import IncompleteScanError

SHORT_IDS = 65_535  # 16-bit frame ids go from 65535 to 1, skipping 0


class LineTally:
    def __init__(self, lines: int, max_lost_pct: float) -> None:
        self._lines, self._allowed = lines, int(lines * max_lost_pct / 100)
        self._last_id: int | None = None
        self._last_place = self.passed = self.received = self.incomplete = 0

    @property
    def done(self) -> bool:
        return self.passed >= self._lines

    @property
    def lost(self) -> int:
        """Incomplete lines and those that never came."""
        return min(self.passed, self._lines) - self.received

    def add(self, frame_id: int, complete: bool) -> bool:
        """Whether to keep the frame. Raises once too many are lost."""
        if complete:
            if (step := self._step(frame_id)) <= 0:
                return False  # a repeat, or one that came too late
            self.passed = self._last_place = self._last_place + step
            self._last_id = frame_id
        else:  # its id means nothing if the first packet is the one that was lost
            self.passed += 1
            self.incomplete += 1
        keep = complete and self.passed <= self._lines
        self.received += keep
        if self.lost > self._allowed:
            raise IncompleteScanError(
                f"The scan lost {self.lost} of {self._lines} lines ({self.incomplete} of them came "
                f"incomplete), and the limit is {self._allowed}. Give the camera its own network "
                "port, raise net.core.rmem_max and the MTU, or lower `line_rate_hz`"
            )
        return keep

    def _step(self, frame_id: int) -> int:
        if self._last_id is None:
            return self.passed + 1
        if max(frame_id, self._last_id) > SHORT_IDS:
            return frame_id - self._last_id
        half = SHORT_IDS // 2
        return (frame_id - self._last_id + half) % SHORT_IDS - half
