"""Package exports that load on first use, so that a server starts without its heavy parts."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any


def lazy_exports(package: str, names_by_module: Mapping[str, Sequence[str]]) -> Callable[[str], Any]:
    """Build a package's `__getattr__`, and make `dir` of the package list these names."""
    homes = {name: module for module, names in names_by_module.items() for name in names}
    namespace = vars(import_module(package))
    namespace["__dir__"] = lambda: sorted({*namespace, *homes})

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    return load
