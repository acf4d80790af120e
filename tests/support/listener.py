"""A plain paho client, to see the station as any consumer would."""

import json
import threading
import uuid

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.support.system import wait_for


class Listener:
    """Its session persists, so a broker with `persistence true` keeps messages over a restart."""

    def __init__(self, port, topic="#"):
        self.messages = []
        self._port = port
        self._subscribed = threading.Event()
        self.client = Client(CallbackAPIVersion.VERSION2, uuid.uuid4().hex, clean_session=False)
        self.client.reconnect_delay_set(0.05, 0.2)
        self.client.on_connect = lambda client, *_: client.subscribe(topic, qos=1)
        self.client.on_subscribe = lambda *_: self._subscribed.set()
        self.client.on_message = lambda _, __, message: self.messages.append(message)

    def __enter__(self):
        self.client.connect("127.0.0.1", self._port)
        self.client.loop_start()
        wait_for(self._subscribed.is_set)
        return self

    def __exit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()
        del self.client  # paho closes its wake-up sockets only when it is freed

    def payloads(self, kind):
        return [found.payload for found in self.messages if found.topic.endswith(f"/{kind}")]

    def wait_json(self, kind, count=1):
        """All of that kind, once there are at least `count`."""
        wait_for(lambda: len(self.payloads(kind)) >= count)
        return [json.loads(payload) for payload in self.payloads(kind)]

    def send(self, topic, message, retain=False):
        payload = message if isinstance(message, bytes) else json.dumps(message)
        self.client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(60)
