"""Every reason code, in one module per subject."""

import pkgutil
from functools import cache
from importlib import import_module

from edge.verdict import Reason


@cache
def catalogue() -> dict[str, Reason]:
    modules = (
        import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    return {
        reason.code: reason
        for module in modules
        for reason in vars(module).values()
        if isinstance(reason, Reason)
    }
