"""What a person or a program says of one tray."""

import unicodedata
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from drivers.errors import ConfigError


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

    @classmethod
    def typed(cls, **fields: str | None) -> "Declaration":
        """From a person's input, with an error that they can read."""
        try:
            return cls(**fields)
        except ValidationError as error:
            problems = (f"{found['loc'][0]}: {found['msg']}" for found in error.errors())
            raise ConfigError("; ".join(problems)) from None
