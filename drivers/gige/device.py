"""One GigE Vision camera: its features and its frames. The only module that imports Aravis."""

import socket
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from drivers.errors import InstrumentError, install_command

CONTROL_PORT = 3956
SOCKET_BUFFER_BYTES = 32 << 20  # the default loses packets of every frame
QUEUE_BYTES = 128 << 20
MAX_QUEUED_FRAMES = 512


@dataclass(frozen=True)
class RawFrame:
    id: int
    time_ns: int
    data: bytes | None  # None when packets are missing


@cache
def _libraries() -> tuple[Any, Any, Any]:
    try:
        import gi

        gi.require_version("Aravis", "0.8")
        from gi.repository import Aravis, Gio, GLib
    except (ImportError, ValueError) as error:
        raise InstrumentError(
            "A GigE scanner needs Aravis. Install the system package gir1.2-aravis-0.8, "
            f"then: {install_command('gige')}"
        ) from error
    return Aravis, Gio, GLib


class GigeDevice:
    """Reached at one address, with no discovery broadcast."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._aravis, gio, self._glib = _libraries()
        with self.trying("cannot be reached. Check its power, its cable and `address`"):
            ends = map(gio.InetAddress.new_from_string, (_interface_to(address), address))
            device = self._aravis.GvDevice.new(*ends)
            self.camera = self._aravis.Camera.new_with_device(device)
        if not self.is_controlled():
            raise self.error("is controlled by another program. Close the vendor's software")

    def is_controlled(self) -> bool:
        return bool(self.camera.get_device().is_controller())

    def error(self, complaint: str) -> InstrumentError:
        return InstrumentError(f"The scanner at {self._address} {complaint}")

    @contextmanager
    def trying(self, complaint: str) -> Iterator[None]:
        try:
            yield
        except (self._glib.Error, OSError) as error:
            raise self.error(f"{complaint} ({getattr(error, 'message', error)})") from None

    def has(self, feature: str) -> bool:
        with self.trying("does not answer. Check its power and cable"):
            return bool(self.camera.is_feature_available(feature))

    def set(self, feature: str, value: bool | int | float | str) -> None:
        kind = {bool: "boolean", int: "integer", float: "float", str: "string"}[type(value)]
        with self.trying(f"refused {feature} = {value}"):
            getattr(self.camera, f"set_{kind}")(feature, value)

    def set_if_offered(self, feature: str, value: bool | int | float | str) -> None:
        if self.has(feature):
            self.set(feature, value)

    def set_packet_size(self, size: int) -> None:
        with self.trying(f"refused a packet size of {size}"):
            self.camera.gv_set_packet_size_adjustment(self._aravis.GvPacketSizeAdjustment.NEVER)
            self.camera.gv_set_packet_size(size - size % 4)
            # The packet socket would need CAP_NET_RAW.
            self.camera.gv_set_stream_options(self._aravis.GvStreamOption.PACKET_SOCKET_DISABLED)

    def stop_if_sending(self) -> None:
        """One left sending locks its frame size and format. An idle or dead one may refuse."""
        with suppress(self._glib.Error):
            self.camera.stop_acquisition()

    def frames(self, timeout_s: float) -> Generator[RawFrame, None, None]:
        """A new stream each time, so that no frame of an earlier scan can turn up."""
        with self.trying("could not start to send lines"):
            stream = self._new_stream()
            self.camera.start_acquisition()
        deadline = time.monotonic() + timeout_s
        try:
            while buffer := stream.timeout_pop_buffer(int(timeout_s * 1e6)):
                complete = buffer.get_status() == self._aravis.BufferStatus.SUCCESS
                if not complete and time.monotonic() > deadline:
                    break
                data = buffer.get_data() if complete else None
                frame = RawFrame(buffer.get_frame_id(), buffer.get_timestamp(), data)
                stream.push_buffer(buffer)
                yield frame
                deadline = time.monotonic() + timeout_s if complete else deadline
        except GeneratorExit:
            with self.trying("could not be stopped"):
                self.camera.stop_acquisition()
        else:
            self.stop_if_sending()
        finally:
            del stream  # ends its thread now, even if an error keeps this frame alive

    def _new_stream(self) -> Any:
        stream = self.camera.create_stream(None, None)
        stream.set_property("socket-buffer", self._aravis.GvStreamSocketBuffer.FIXED)
        stream.set_property("socket-buffer-size", SOCKET_BUFFER_BYTES)
        payload = self.camera.get_payload()
        for _ in range(max(8, min(MAX_QUEUED_FRAMES, QUEUE_BYTES // payload))):
            stream.push_buffer(self._aravis.Buffer.new_allocate(payload))
        return stream

    def release(self) -> None:
        """Gives up control at once, rather than when the last reference to this object goes."""
        self.camera = None


def _interface_to(address: str) -> str:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect((address, CONTROL_PORT))  # only chooses a route; nothing is sent
        return str(probe.getsockname()[0])
