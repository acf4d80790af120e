"""What a person types into a form or a command."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from drivers.errors import ConfigError

Shape = TypeVar("Shape")
_adapters: dict[type, TypeAdapter[Any]] = {}


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def entered(shape: type[Shape], /, **fields: object) -> Shape:
    """A model or dataclass, or an error that a person can read."""
    if shape not in _adapters:
        _adapters[shape] = TypeAdapter(shape)
    try:
        return _adapters[shape].validate_python(fields)
    except ValidationError as error:
        raise ConfigError(problems(error)) from None


def problems(error: ValidationError) -> str:
    """Without the values that were typed, which may be secret."""
    return "; ".join(
        ": ".join([*map(str, found["loc"][:1]), found["msg"].removeprefix("Value error, ")])
        for found in error.errors()
    )
