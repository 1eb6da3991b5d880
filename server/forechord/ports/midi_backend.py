"""Finds MIDI ports by name, through mido."""

import ctypes
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec

import mido

from forechord.errors import ForechordError, how_to_add, quoted
from forechord.ports.midi_routing import BACKENDS

CLIENT = "forechord"
VIRTUAL = "virtual"
_NO_SYSTEM = "check the MIDI system, or choose one with --midi-backend"
_IN_USE = "Windows may let only one program have this port: turn it off in Live, Max or the browser"


def backend(name: str | None) -> mido.Backend:
    """By default the system's own, or the one that MIDO_BACKEND names."""
    if not sys.modules.get("rtmidi") and not find_spec("rtmidi") and find_spec("supriya_midi"):
        with suppress(OSError):  # its wheel's own libjack cannot talk to today's servers
            ctypes.CDLL("libjack.so.0", ctypes.RTLD_GLOBAL)
        sys.modules["rtmidi"] = import_module("forechord.ports.rtmidi_stand_in")
    return mido.Backend(f"mido.backends.rtmidi/{BACKENDS[name]}" if name else None)


@contextmanager
def explained(action: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ForechordError(f"cannot {action}: {error}; {how_to_add('midi')}") from error
    except ForechordError:
        raise
    except Exception as error:  # RtMidi's errors share no narrower base
        cause = " ".join(str(error).split()).rstrip(".")
        advice = _IN_USE if "WinMM::openPort" in cause else _NO_SYSTEM
        raise ForechordError(f"cannot {action}: {cause}; {advice}") from error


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
    if sys.platform == "darwin":
        with suppress(UnicodeError):  # python-rtmidi reads CoreMIDI's UTF-8 as MacRoman
            name = name.encode("mac_roman").decode()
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
