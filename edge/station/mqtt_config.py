"""The `mqtt` section of a station file."""

import os
from ipaddress import ip_address
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, model_validator

from drivers.config import ConfigPath, Settings
from drivers.errors import ConfigError

MqttVersion = Annotated[
    Literal["auto", "5", "3.1.1"], BeforeValidator(lambda typed: str(typed).removesuffix(".0"))
]


class MqttConfig(Settings):
    host: str | None = Field(default=None, min_length=1, description="null: no broker is used")
    port: int | None = Field(default=None, ge=1, le=65535, description="1883, or 8883 with TLS")
    protocol: MqttVersion = "auto"
    commands: bool = False
    home_assistant: bool = True
    health_period_s: float = Field(default=30, ge=0.1, le=3600)
    keepalive_s: int = Field(default=30, ge=5, le=3600)
    max_message_kb: float = Field(default=128, gt=0, le=250_000)

    tls: bool = False
    ca_file: ConfigPath | None = None
    cert_file: ConfigPath | None = None
    key_file: ConfigPath | None = None

    username: str | None = None
    password_file: ConfigPath | None = None
    password_env: str | None = None
    allow_unencrypted_credentials: bool = False

    @model_validator(mode="after")
    def _check(self) -> "MqttConfig":
        faults = {
            "host is a name or an address alone, such as broker.example.com: "
            "set port and tls separately": self.host and not _is_host(self.host),
            "ca_file, cert_file and key_file need tls: true": not self.tls
            and (self.ca_file or self.cert_file or self.key_file),
            "key_file needs cert_file": self.key_file and not self.cert_file,
            "give password_file or password_env, not both": self.password_file
            and self.password_env,
            "a password needs a username": (self.password_file or self.password_env)
            and not self.username,
            f"credentials would go to {self.host} unencrypted: set tls: true, "
            "or allow_unencrypted_credentials: true": self._exposes_credentials(),
        }
        if found := [fault for fault, present in faults.items() if present]:
            raise ValueError("; ".join(found))
        return self

    @property
    def broker_port(self) -> int:
        return self.port or (8883 if self.tls else 1883)

    def read_password(self) -> str | None:
        if self.password_env:
            if password := os.environ.get(self.password_env):
                return password
            # Not named, in case the password itself was typed there.
            raise ConfigError("mqtt.password_env names an environment variable that is not set")
        if self.password_file is None:
            return None
        try:
            password = self.password_file.read_text(encoding="utf-8-sig").rstrip()
        except OSError as error:
            raise ConfigError(f"Cannot read mqtt.password_file: {error}") from error
        except UnicodeError:
            raise ConfigError(f"Save {self.password_file} as UTF-8 text") from None
        if not password:
            raise ConfigError(f"mqtt.password_file {self.password_file} is empty")
        return password

    def _exposes_credentials(self) -> bool:
        protected = self.tls or self.allow_unencrypted_credentials
        return bool(self.username and self.host and not protected and not _is_local(self.host))


def _is_host(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        labels = host.removesuffix(".").replace("-", "a").replace("_", "a").split(".")
        return all(label.isalnum() and len(label) < 64 for label in labels)
    return True


def _is_local(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
