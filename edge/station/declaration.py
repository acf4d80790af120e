"""What a person or a program says of one tray."""

import math
import threading
import time
import unicodedata
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _tidy(value: Any) -> Any:
    """Barcode scanners and forms add white space; a blank field says nothing."""
    if not isinstance(value, str):
        return value
    return unicodedata.normalize("NFC", value).strip() or None


Label = Annotated[Annotated[str, Field(max_length=200)] | None, BeforeValidator(_tidy)]


class Declaration(BaseModel):
    """Serves one tray."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    declared: Label = None
    lot: Label = None
    sack: Label = None
    retest_reason: Label = None
    tray: Label = None  # on a simulated station, which kind of tray to lay on the bench


class WaitingDeclaration:
    """Waits for one tray, and not for long: a forgotten one must not label tomorrow's goods."""

    KEEPS_S = 600

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._declaration: Declaration | None = None
        self._made = -math.inf

    def put(self, declaration: Declaration) -> None:
        with self._lock:
            self._declaration, self._made = declaration, time.monotonic()

    def peek(self) -> Declaration | None:
        return self._declaration if time.monotonic() - self._made < self.KEEPS_S else None

    def take(self, arrived: float = math.inf) -> Declaration:
        """Empty when none waits, or when it was made after the tray `arrived`."""
        with self._lock:
            if self._made > arrived:
                return Declaration()
            waiting, self._declaration = self.peek(), None
            return waiting or Declaration()
