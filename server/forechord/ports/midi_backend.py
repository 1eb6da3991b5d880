"""Finds MIDI ports by name, through mido."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import mido

from forechord.errors import ForechordError, quoted
from forechord.ports.midi_routing import BACKENDS

CLIENT = "forechord"
VIRTUAL = "virtual"


def backend(name: str | None) -> mido.Backend:
    """By default the system's own, or the one that MIDO_BACKEND names."""
    return mido.Backend(f"mido.backends.rtmidi/{BACKENDS[name]}" if name else None)


@contextmanager
def explained(action: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ForechordError(f"cannot {action}: {error}; run: pip install python-rtmidi") from error
    except Exception as error:  # RtMidi's errors share no narrower base
        if isinstance(error, ForechordError):
            raise
        raise ForechordError(
            f"cannot {action}: {' '.join(str(error).split()).rstrip('.')}; "
            "check the MIDI system, or choose one with --midi-backend"
        ) from error


@contextmanager
def hushed() -> Iterator[None]:
    """ALSA and JACK print their own complaints, which `explained` has already put in one line."""
    sys.stderr.flush()
    kept = os.dup(2)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


def without_index(listed: str) -> str:
    """On Windows a name ends in its place in the list, which moves as other devices come and go."""
    return re.sub(r" \d+$", "", listed) if sys.platform == "win32" else listed


def device_name(listed: str) -> str:
    """What is the same after a replug."""
    return _comparable(without_index(listed))


def _comparable(name: str) -> str:
    """Without ALSA's client and port numbers, which change with each replug."""
    return re.sub(r" \d+:\d+$", "", name).casefold()


def still_listed(listed: str, before: Sequence[str], now: Sequence[str]) -> bool:
    """Under a new index, only if no port of that name has gone: it might have been this one."""

    def namesakes(names: Sequence[str]) -> int:
        return [without_index(name) for name in names].count(without_index(listed))

    return listed in now or namesakes(now) >= namesakes(before)


def choose(wanted: str, names: Sequence[str]) -> str:
    """The exact name, else the one name that contains it."""
    names = [name for name in dict.fromkeys(names) if not name.startswith(f"{CLIENT}:")]
    devices, asked = {name: device_name(name) for name in names}, _comparable(wanted)
    # "Keys 1" is never "Keys 10", even while it is unplugged.
    part = re.compile(re.escape(asked) + r"(?!(?<=\d)\d)")
    for matches in (
        [name for name in names if name == wanted],
        [name for name, device in devices.items() if asked in (device, *device.split(":"))],
        [name for name, device in devices.items() if part.search(device)],
        # It may have been copied from an earlier listing, index and all.
        [name for name, device in devices.items() if device == device_name(wanted)],
    ):
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise ForechordError(
                f"{quoted(wanted)} could be any of: {', '.join(matches)}; give the whole name"
            )
    raise ForechordError(
        f"no MIDI port is called {quoted(wanted)}; there are: {', '.join(names) or 'none'}"
    )
