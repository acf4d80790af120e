"""Holds the stand-in against real TensorRT bindings, which must be importable. Run as a module.

The stand-in refuses any name that it lacks, so this covers every name that the station uses.
"""

import inspect
import re
import sys
from enum import Enum
from importlib import import_module

from edge.inference.gpu import _logger
from tests.support import fake_tensorrt


def public(holder):
    if isinstance(holder, type) and issubclass(holder, Enum):
        return dict(holder.__members__)
    return {name: value for name, value in vars(holder).items() if not name.startswith("_")}


def walk(holder, prefix=""):
    for name, value in public(holder).items():
        yield prefix + name, value
        if isinstance(value, type):
            yield from walk(value, f"{prefix}{name}.")


def find(real, path):
    for name in path.split("."):
        real = getattr(real, name, None)
    return real


def takes(method, wanted):
    """Whether an overload starts with these parameters, and needs no others."""
    for signature in re.findall(rf"{method.__name__}\((self: .*)\) ->", method.__doc__):
        parameters = re.split(r", (?=\w+: )", signature)
        names = [parameter.partition(":")[0] for parameter in parameters]
        if names[: len(wanted)] == wanted and all(" = " in p for p in parameters[len(wanted) :]):
            return True
    return False


def faults(real):
    major = int(real.__version__.split(".")[0])
    names = dict(walk(fake_tensorrt.module(real.__version__)))
    print(f"TensorRT {real.__version__}: {len(names)} names")
    _logger(real).log(real.ILogger.Severity.VERBOSE, "our logger extends the real class")
    for path in {**names, **fake_tensorrt.LIFETIMES}:
        found, expected = find(real, path), fake_tensorrt.exists(path, major)
        if (found is not None) != expected:
            yield f"{path} is {'missing' if expected else 'present'}"
        elif expected and "." in path and inspect.isfunction(names[path]):
            wanted = list(inspect.signature(names[path]).parameters)
            if not takes(found, wanted):
                yield f"{path} does not take {wanted}: {found.__doc__.splitlines()[0]}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(import_module("tensorrt_bindings"))) or 0)
