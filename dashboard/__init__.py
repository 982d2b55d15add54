"""Score against API budget for coding-agent runs. From Python, start with `load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dashboard.api import Reports, ReportsWarning, load

__all__ = ["Reports", "ReportsWarning", "load"]
__version__ = "0.2.0"


def __getattr__(name: str) -> Any:
    # Imported on first use, because `harness` imports this package too and must start without pandas.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("dashboard.api"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
