"""The console's section of the station file."""

import ipaddress
import os

from pydantic import Field, model_validator

from drivers.config import ConfigPath, Settings
from drivers.errors import ConfigError

SHORTEST_PASSWORD = 8


class WebConfig(Settings):
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8080, ge=0, le=65535)  # 0 takes any free port
    names: tuple[str, ...] = ()  # host names by which browsers reach the station
    password_file: ConfigPath | None = None
    password_env: str | None = None

    @model_validator(mode="after")
    def _guarded_beyond_loopback(self) -> "WebConfig":
        if self.password_file and self.password_env:
            raise ValueError("give password_file or password_env, not both")
        if not (self.on_loopback or self.password_file or self.password_env):
            raise ValueError(
                f"other computers can reach {self.host}, so set password_file or password_env"
            )
        return self

    @property
    def on_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def password(self) -> str | None:
        if self.password_file:
            source = str(self.password_file)
            try:
                password = self.password_file.read_text(encoding="utf-8-sig").strip()
            except (OSError, UnicodeDecodeError) as error:
                raise ConfigError(f"The console's password cannot be read: {error}") from error
        elif self.password_env:
            source, password = f"${self.password_env}", os.environ.get(self.password_env, "")
        else:
            return None
        if len(password) < SHORTEST_PASSWORD:
            raise ConfigError(
                f"The console's password in {source} needs at least {SHORTEST_PASSWORD} characters."
            )
        return password
