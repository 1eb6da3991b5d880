"""forechord: forecasts the next eight beats of harmony while you play."""

from typing import TYPE_CHECKING, Any

from forechord.errors import ForechordError

if TYPE_CHECKING:
    from forechord.api import Companion, Forecast

__all__ = ["Companion", "Forecast", "ForechordError"]


def __getattr__(name: str) -> Any:
    # Late, so that the stage page's process and --help need not load numpy and onnxruntime.
    if name not in __all__:
        raise AttributeError(name)
    from forechord import api

    return getattr(api, name)
