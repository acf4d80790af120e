"""A network camera on loopback: RTSP, with Motion JPEG over interleaved RTP (RFC 2435)."""

import re
import socket
import struct
import threading
import time
from contextlib import suppress
from io import BytesIO

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 64, 48
FRAME_S = 0.01
DESCRIPTION = (
    "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=tray\r\nt=0 0\r\n"
    "m=video 0 RTP/AVP 26\r\na=framerate:100\r\na=control:video\r\n"
)


class RtspCamera:
    """Shows `colour` with noise. Frames taken while `flowing` is clear arrive late."""

    def __init__(self):
        self.colour = (200, 40, 40)
        self.frozen = self.unplugged = False
        self.flowing = threading.Event()
        self.flowing.set()
        self.backlog = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"rtsp://user:secret@127.0.0.1:{self._listener.getsockname()[1]}/tray"
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def close(self):
        self.unplugged = True
        self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._listener.close()

    def _serve(self):
        with suppress(OSError):
            while True:
                with self._listener.accept()[0] as client, suppress(OSError):
                    if not self.unplugged and self._negotiate(client):
                        self._stream(client)

    def _negotiate(self, client):
        while request := client.recv(4096).decode():
            status, extra, body = "200 OK", "Session: 1\r\n", ""
            if request.startswith("DESCRIBE"):
                extra, body = "Content-Type: application/sdp\r\n", DESCRIPTION
            elif request.startswith("SETUP"):
                status = "200 OK" if "RTP/AVP/TCP" in request else "461 Unsupported Transport"
                extra += "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n"
            sequence = re.search(r"CSeq: \d+", request)[0]
            head = f"RTSP/1.0 {status}\r\n{sequence}\r\n{extra}Content-Length: {len(body)}\r\n"
            client.sendall(f"{head}\r\n{body}".encode())
            if request.startswith("PLAY"):
                return True
        return False

    def _stream(self, client):
        started, number, self.backlog = time.monotonic(), 0, []
        while not self.unplugged:
            number += 1
            self.backlog.append(self._packet(number, time.monotonic() - started))
            while self.flowing.is_set() and self.backlog:
                client.sendall(self.backlog.pop(0))
            time.sleep(FRAME_S)

    def _packet(self, number, seconds):
        noise = np.random.default_rng(0 if self.frozen else number).integers(
            0, 9, (HEIGHT, WIDTH, 3)
        )
        stream = BytesIO()
        picture = Image.fromarray((noise + self.colour).astype(np.uint8))
        picture.save(stream, "JPEG", qtables=[[2] * 64] * 2, subsampling=2)
        entropy_coded = stream.getvalue().split(b"\xff\xda", 1)[1][12:-2]
        rtp = struct.pack(">BBHII", 0x80, 0x80 | 26, number % 65536, int(seconds * 90_000), 1)
        jpeg = struct.pack(">IBBBBHH", 0, 1, 255, WIDTH // 8, HEIGHT // 8, 0, 128) + b"\2" * 128
        packet = rtp + jpeg + entropy_coded
        return struct.pack(">cBH", b"$", 0, len(packet)) + packet
