"""Recordings: a line of JSON for the settings, then one for each input with its time."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple, fields, is_dataclass
from enum import Enum
from math import isfinite
from pathlib import Path
from typing import Any, cast, get_args, get_origin

from forechord.engine import events
from forechord.engine.settings import LONGEST_LATENCY
from forechord.errors import ForechordError, quoted
from forechord.theory.alphabet import LABELS

RECORDING_FORMAT = 2  # which adds sources, drums, an agent's plans, and the players
_LONGEST_LINE = 2**16
_LONGEST_GAP = 86_400.0  # seconds
_KINDS = {kind.__name__: kind for kind in get_args(events.Input)}
_ALLOWED: dict[str, Callable[[Any], bool]] = {
    "position": lambda value: value in range(events.LONGEST_BAR + 1),
    "label": lambda value: value is None or value in range(events.UNKNOWN, LABELS),
    "pitch": lambda value: value in range(128),
    "velocity": lambda value: value in range(128),
    "beats": lambda value: value in range(1, events.LONGEST_BAR + 1),
    "bpm": lambda value: 1 <= value <= 1000,
    "beat": lambda value: abs(value) < 1e9,
    "sixteenths": lambda value: value in range(2**14),
    "bar": lambda value: value >= 1,
    "start": isfinite,
    "end": isfinite,
}


def header_line(settings: Mapping[str, Any]) -> bytes:
    header = {"forechord": "recording", "format": RECORDING_FORMAT, "settings": settings}
    return json.dumps(header).encode() + b"\n"


def event_line(time: float, event: events.Input) -> bytes:
    values = [event.value] if isinstance(event, Enum) else astuple(event)
    return json.dumps([time, type(event).__name__, *values], separators=(",", ":")).encode() + b"\n"


def read_recording(path: Path) -> tuple[dict[str, Any], Iterator[tuple[float, events.Input]]]:
    """The settings, and the inputs as they are read. A last line that was cut short is dropped."""
    lines = _lines(path)
    try:
        header = json.loads(next(lines, (0, b""))[1])
        version, settings = header["format"], dict(header["settings"])
        newer = header["forechord"] == "recording" and version > RECORDING_FORMAT
    except ForechordError:
        raise
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise ForechordError(f"{path} is not a recording; make one with serve --record") from error
    if newer:
        raise ForechordError(f"{path} is in recording format {version}; upgrade forechord")
    if version == 1:
        _limit_latency(settings)
    return settings, _events(path, lines)


def _limit_latency(settings: dict[str, Any]) -> None:
    """A header of format 1 could hold more latency than any daemon would take."""
    engine = settings.get("engine")
    if isinstance(engine, dict) and isinstance(latency := engine.get("latency"), int | float):
        engine["latency"] = min(max(latency, -LONGEST_LATENCY), LONGEST_LATENCY)


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    try:
        with path.open("rb") as file:
            for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
                if line.strip():
                    yield number, line
    except OSError as error:
        raise ForechordError(f"cannot read {path}: {error.strerror}; check the path") from error


def _events(path: Path, lines: Iterator[tuple[int, bytes]]) -> Iterator[tuple[float, events.Input]]:
    last = None
    for number, line in lines:
        try:
            time, name, *values = json.loads(line)
            event = _built(_KINDS[name], values)
            if not isfinite(time) or time - (last or time) > _LONGEST_GAP:
                raise ValueError
        except (ValueError, LookupError, TypeError, RecursionError, OverflowError) as error:
            if not line.endswith(b"\n") and len(line) < _LONGEST_LINE:
                return
            raise ForechordError(f"{path} is damaged at line {number}: {quoted(line)}") from error
        last = time or 1e-9
        yield time, event


def _built(kind: Any, values: list[Any]) -> Any:
    """An event, or a part of one, from its fields in order. Those left off take their defaults."""
    if not is_dataclass(kind):
        (value,) = values
        return kind(value)
    if len(values) > len(fields(kind)):
        raise ValueError
    checked = [_field(field.name, field.type, value) for field, value in zip(fields(kind), values)]
    return cast(type, kind)(*checked)


def _field(name: str, kind: Any, value: Any) -> Any:
    if get_origin(kind) is tuple:
        item_kind, _ = get_args(kind)
        return tuple(_built(item_kind, item) for item in value)
    if isinstance(kind, type) and issubclass(kind, Enum):
        return kind(value)
    if not isinstance(value, kind | int if kind is float else kind):
        raise TypeError
    if name in _ALLOWED and not _ALLOWED[name](value):
        raise ValueError
    return value
