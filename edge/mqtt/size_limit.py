"""The largest message that a broker takes.

A 3.1.1 broker states no limit and just hangs up, so sending the same message again would block
all others for ever. A message larger than any acknowledged so far therefore travels alone, and
is blamed when the connection ends on it several times running.
"""

STRIKES = 3


class SizeLimit:
    def __init__(self, configured_bytes: int) -> None:
        self._configured_bytes = configured_bytes
        self._suspects: list[int] = []
        self._proven_bytes = 0
        self.bytes = configured_bytes

    def is_proven(self, size: int) -> bool:
        return size <= self._proven_bytes

    def acknowledged(self, size: int) -> None:
        if size > self._proven_bytes:
            self._proven_bytes = size
            self._suspects = [suspect for suspect in self._suspects if suspect > size]

    def connection_ended(self, unacknowledged: list[int]) -> None:
        """Proof does not outlast a connection: the broker may return with another limit."""
        if self._proven_bytes:
            self._suspects += [size for size in unacknowledged if not self.is_proven(size)]
        if len(self._suspects) >= STRIKES:
            self.bytes = max(self._suspects) - 1
            self._suspects = []
        self._proven_bytes = 0

    def forget(self) -> None:
        self.bytes = self._configured_bytes
