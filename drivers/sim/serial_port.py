"""A serial device on a pseudo-terminal, for the real drivers to talk to."""

import os
import select
import tempfile
import threading
import tty
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import TypeVar

from drivers.errors import InstrumentError

Device = TypeVar("Device", bound="FakeSerialDevice")


class FakeSerialDevice:
    """`port` is a link that outlasts unplugging, like those in /dev/serial/by-id."""

    tick_s: float | None = None  # how often `tick` is called while nothing arrives

    def __init__(self) -> None:
        self.port = Path(tempfile.mkdtemp(prefix="herbscreen-")) / "port"
        self.silent = False
        self._typed = ""
        self._thread: threading.Thread | None = None
        self.plug()

    def answer(self, line: str) -> None:
        """Acts on one line. Raising `InstrumentError` pulls the plug."""

    def tick(self) -> None:
        """For devices that speak unasked."""

    def receive(self, character: str) -> None:
        if character in "\r\n":
            line, self._typed = self._typed, ""
            self.answer(line)
        else:
            self._typed += character

    def send(self, text: str) -> None:
        with suppress(BlockingIOError):  # a real port also drops what nobody reads
            os.write(self._device_end, text.encode("latin-1"))

    def say(self, *lines: str) -> None:
        self.send("".join(f"{line}\r\n" for line in lines))

    def plug(self) -> None:
        self.unplug()
        self._device_end, host_end = os.openpty()
        tty.setraw(host_end)
        os.set_blocking(self._device_end, False)
        self.port.symlink_to(os.ttyname(host_end))
        stop, self._stopper = os.pipe()
        self._thread = threading.Thread(target=self._serve, args=(host_end, stop), daemon=True)
        self._thread.start()

    def unplug(self) -> None:
        thread, self._thread = self._thread, None
        if thread:
            os.close(self._stopper)
            thread.join()

    def close(self) -> None:
        self.unplug()
        with suppress(FileNotFoundError):
            self.port.parent.rmdir()

    def __enter__(self: Device) -> Device:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def _serve(self, host_end: int, stop: int) -> None:
        try:
            while stop not in (
                ready := select.select([self._device_end, stop], [], [], self.tick_s)[0]
            ):
                heard = os.read(self._device_end, 1024).decode("latin-1") if ready else ""
                if self.silent:
                    continue
                for character in heard:
                    self.receive(character)
                if not ready:
                    self.tick()
        except InstrumentError:
            pass
        finally:
            self.port.unlink(missing_ok=True)
            for end in (self._device_end, host_end, stop):
                os.close(end)
