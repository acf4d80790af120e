"""The ids of herbs, as users type them and as file systems store them."""

import unicodedata
from collections.abc import Iterable

from drivers.errors import ConfigError

MAX_LENGTH = 64


def check_id(text: str, others: Iterable[str] = ()) -> str:
    """The id in its composed form. One that differs from another only in case is refused."""
    herb = unicodedata.normalize("NFC", text).strip()
    if not 0 < len(herb) <= MAX_LENGTH or not herb.isprintable() or {"/", "\\"} & set(herb):
        raise ConfigError(
            f"{text!r} cannot be an id: use 1 to {MAX_LENGTH} printable characters and no slash."
        )
    for other in others:
        if other != herb and other.casefold() == herb.casefold():
            raise ConfigError(f"The ids {herb} and {other} differ only in case. Use one of them.")
    return herb
