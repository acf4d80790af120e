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
        problems = (f"{found['loc'][0]}: {found['msg']}" for found in error.errors())
        raise ConfigError("; ".join(problems)) from None
