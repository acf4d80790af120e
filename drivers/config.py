"""The station file's instrument sections. Each kind is a union keyed on `type`."""

from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationInfo,
    model_validator,
)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def _beside_station_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / path.expanduser()).absolute()


ConfigPath = Annotated[Path, AfterValidator(_beside_station_file)]


class Simulated(Settings):
    type: Literal["simulated"] = "simulated"


class Replay(Settings):
    type: Literal["replay"] = "replay"
    path: ConfigPath


class ReplayScannerConfig(Replay):
    white: ConfigPath | None = None  # default: the WHITEREF_ and DARKREF_ beside the first cube
    dark: ConfigPath | None = None


class StreamSettings(Settings):
    timeout_s: PositiveFloat = 5.0


class UsbCameraConfig(StreamSettings):
    type: Literal["usb"] = "usb"
    device: ConfigPath
    width: PositiveInt = 1920
    height: PositiveInt = 1080
    exposure_us: PositiveInt = Field(default=10_000, multiple_of=100)
    white_balance_k: PositiveInt = 5000
    gain: NonNegativeInt | None = None


class CsiCameraConfig(StreamSettings):
    type: Literal["csi"] = "csi"
    sensor_id: NonNegativeInt = 0
    width: PositiveInt = 1920
    height: PositiveInt = 1080
    frame_rate_hz: PositiveInt = 30
    exposure_us: PositiveInt = 10_000
    gain: float = Field(default=1.0, ge=1)
    white_balance: Literal["incandescent", "fluorescent", "daylight"] = "daylight"


class RtspCameraConfig(StreamSettings):
    type: Literal["rtsp"] = "rtsp"
    url: SecretStr  # may hold a password
    latency_s: NonNegativeFloat = 1.0

    @model_validator(mode="after")
    def _is_rtsp(self) -> "RtspCameraConfig":
        if not self.url.get_secret_value().startswith(("rtsp://", "rtsps://")):
            raise ValueError("`url` must begin with rtsp:// or rtsps://")
        return self


class SensorWindow(Settings):
    width: PositiveInt
    height: PositiveInt
    offset_x: NonNegativeInt = 0
    offset_y: NonNegativeInt = 0


class GigeScannerConfig(Settings):
    type: Literal["gige"] = "gige"
    profile: Literal["genicam", "specim_fx", "resonon"] = "genicam"
    address: IPv4Address
    serial_number: str | None = Field(default=None, coerce_numbers_to_str=True)
    exposure_us: PositiveFloat
    line_rate_hz: PositiveFloat
    pixel_format: Literal["Mono8", "Mono12", "Mono12Packed", "Mono16"] = "Mono12"
    full_scale: PositiveInt | None = None  # if the sensor saturates below its format's top
    window: SensorWindow | None = None
    spectral_binning: Literal[1, 2, 4, 8] | None = None
    wavelengths: ConfigPath | None = None
    wavelength_polynomial: tuple[float, float, float] | None = None
    smile: ConfigPath | None = None
    packet_size: int = Field(default=1500, ge=576, le=9000)
    max_lost_pct: float = Field(default=2.0, ge=0, le=20)
    timeout_s: PositiveFloat = 2.0

    @model_validator(mode="after")
    def _fits_profile(self) -> "GigeScannerConfig":
        if (self.wavelengths is None) == (self.wavelength_polynomial is None):
            raise ValueError("give either `wavelengths` or `wavelength_polynomial`")
        if self.profile == "specim_fx" and self.window:
            raise ValueError("remove `window`: a Specim's belongs to its factory calibration")
        if self.profile == "resonon" and not self.window:
            raise ValueError("a Resonon needs the `window` from its configuration report")
        if self.exposure_us * self.line_rate_hz > 1e6:
            raise ValueError("`exposure_us` is longer than one line at `line_rate_hz`")
        return self


class SerialSettings(Settings):
    port: ConfigPath
    baud: PositiveInt = 115_200
    timeout_s: PositiveFloat = 3.0


class GrblConfig(SerialSettings):
    type: Literal["grbl"] = "grbl"
    home: bool = True
    start_mm: NonNegativeFloat = 0.0  # from the rest position to the first line


class AsciiProtocol(Settings):
    """A radiometer that gives each reading as one line of numbers."""

    wavelength_nm: tuple[PositiveFloat, ...] = Field(min_length=1)  # in the order on the wire
    fields: tuple[Literal["down", "up", "skip"], ...] | None = None  # default: one `down` a band
    command: str | None = None  # None when it streams unasked
    ping: str | None = None  # a quick command with a one-line answer
    setup: tuple[str, ...] = ()
    terminator: str = "\n"  # ends each command
    separator: str = Field(default=",", min_length=1)
    prefix: str = ""
    suffix: str = ""
    checksum: bool = False
    scale: PositiveFloat = 1.0
    full_scale: PositiveFloat | None = None

    @property
    def layout(self) -> tuple[str, ...]:
        return self.fields or ("down",) * len(self.wavelength_nm)

    @model_validator(mode="after")
    def _one_field_a_band(self) -> "AsciiProtocol":
        bands = len(self.wavelength_nm)
        if len(set(self.wavelength_nm)) != bands:
            raise ValueError("a wavelength is given twice")
        if self.layout.count("down") != bands or self.layout.count("up") not in (0, bands):
            raise ValueError(f"`fields` needs {bands} times `down`, and `up` as often or never")
        return self


class Msr5Config(SerialSettings):
    type: Literal["msr5"] = "msr5"
    baud: PositiveInt = 9600
    full_scale_mv: PositiveFloat = 5000.0


class AsciiRadiometerConfig(SerialSettings):
    type: Literal["ascii"] = "ascii"
    protocol: AsciiProtocol


CameraConfig = Annotated[
    Simulated | Replay | UsbCameraConfig | CsiCameraConfig | RtspCameraConfig,
    Field(discriminator="type"),
]
ScannerConfig = Annotated[
    Simulated | ReplayScannerConfig | GigeScannerConfig, Field(discriminator="type")
]
StageConfig = Annotated[Simulated | GrblConfig, Field(discriminator="type")]
RadiometerConfig = Annotated[
    Simulated | Msr5Config | AsciiRadiometerConfig, Field(discriminator="type")
]
