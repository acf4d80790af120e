"""An operator's mistake, worded so that the console can translate it."""

from drivers.errors import ConfigError


class RefusalError(ConfigError):
    def __init__(self, wording: str, **fields: object) -> None:
        super().__init__(wording.format_map(fields))
        self.wording = wording
        self.fields = fields


class NotFoundError(RefusalError):
    """A lot or a result that is not on record."""
