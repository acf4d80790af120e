"""A strict stand-in for pycuda.driver. Work on a stream happens only when it is synchronised."""

import threading
from dataclasses import dataclass, field
from itertools import count
from types import ModuleType

import numpy as np


class Error(Exception):
    pass


@dataclass
class Machine:
    """The simulated device, and what tests set and read."""

    name: str = "Orin"
    failing: set = field(default_factory=set)  # calls that report failure
    distort: object = None  # applied to an engine's outputs
    violations: list = field(default_factory=list)
    builds: list = field(default_factory=list)
    allocations: int = 0
    alive: int = 0
    memory: dict = field(default_factory=dict)
    streams: dict = field(default_factory=dict)
    pinned: set = field(default_factory=set)
    current: set = field(default_factory=set)  # threads with a pushed context
    handles: count = field(default_factory=lambda: count(1))

    def require(self, condition, rule):
        if not condition:
            self.violations.append(rule)
            raise AssertionError(rule)

    def require_context(self):
        self.require(threading.get_ident() in self.current, "no context is current in this thread")


machine = Machine()


class Owned:
    """Made, used and freed in one thread, under a context. Unknown attributes cannot be set."""

    def __new__(cls, *arguments):
        machine.require_context()
        made = super().__new__(cls)
        made._thread, made._machine = threading.get_ident(), machine
        machine.alive += 1
        return made

    def __getattribute__(self, name):
        if not name.startswith("_"):
            self._require_owner(f"used ({name})")
        return super().__getattribute__(name)

    def __setattr__(self, name, value):
        if not name.startswith("_"):
            getattr(self, name)
        super().__setattr__(name, value)

    def __del__(self):
        self._machine.alive -= 1
        if not self._at_home():
            self._machine.violations.append(f"{type(self).__name__} freed outside its context")

    def _at_home(self):
        return threading.get_ident() == self._thread and self._thread in self._machine.current

    def _require_owner(self, act):
        self._machine.require(self._at_home(), f"{type(self).__name__} {act} outside its context")


class Context:
    def __init__(self):
        self._thread = threading.get_ident()

    def push(self):
        machine.require(threading.get_ident() == self._thread, "context pushed in another thread")
        machine.require(self._thread not in machine.current, "context pushed twice")
        machine.current.add(self._thread)

    def pop(self):
        machine.require_context()
        machine.current.remove(self._thread)

    def detach(self):
        machine.require(threading.get_ident() == self._thread, "context freed in another thread")


class Device:
    def __init__(self, number):
        machine.require(number == 0, "a Jetson has one GPU")

    def name(self):
        return machine.name

    def compute_capability(self):
        return 8, 7

    def total_memory(self):
        return 8 << 30

    def retain_primary_context(self):
        return Context()


class DeviceAllocation(Owned):
    def __init__(self, size):
        self._address = next(machine.handles)
        machine.memory[self._address] = np.zeros(size, np.uint8)
        machine.allocations += 1

    def __int__(self):
        return self._address

    def __del__(self):
        del self._machine.memory[self._address]
        super().__del__()


class Stream(Owned):
    def __init__(self):
        self._handle = next(machine.handles)
        machine.streams[self._handle] = []

    @property
    def handle(self):
        return self._handle

    def synchronize(self):
        queued, machine.streams[self._handle] = machine.streams[self._handle], []
        if "synchronize" in machine.failing:
            raise Error("cuStreamSynchronize failed: an illegal memory access was encountered")
        for work in queued:
            work()


def init():
    if "init" in machine.failing:
        raise Error("cuInit failed: no CUDA-capable device is detected")


def pagelocked_empty(shape, dtype):
    machine.require_context()
    array = np.full(shape, 77, dtype)
    machine.pinned.add(array.ctypes.data)
    machine.allocations += 1
    return array


def memcpy_htod_async(device, host, stream):
    on_host, on_device = _bytes_of(host, device)
    machine.streams[stream.handle].append(lambda: np.copyto(on_device, on_host))


def memcpy_dtoh_async(host, device, stream):
    on_host, on_device = _bytes_of(host, device)
    machine.streams[stream.handle].append(lambda: np.copyto(on_host, on_device))


def _bytes_of(host, device):
    memory = machine.memory[int(device)]
    machine.require(host.ctypes.data in machine.pinned, "an async copy needs pinned memory")
    machine.require(host.flags.c_contiguous and host.nbytes <= len(memory), "a copy overruns")
    return host.reshape(-1).view(np.uint8), memory[: host.nbytes]


def driver():
    module = ModuleType("pycuda.driver")
    offered = (Error, Device, Stream, init, pagelocked_empty, memcpy_htod_async, memcpy_dtoh_async)
    vars(module).update({item.__name__: item for item in offered}, mem_alloc=DeviceAllocation)
    return module
