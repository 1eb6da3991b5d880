"""Each way into the daemon, as one timed exchange a beat."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

from forechord.bench.material import gig
from forechord.client import Client
from forechord.errors import ForechordError
from forechord.ports import midi_backend, udp
from forechord.ports.osc_packets import encode
from forechord.theory.alphabet import HARTE
from forechord.theory.voicings import close_voicing

Timings = Iterator[float | None]
"""Each `next` plays one beat and gives its round trip, or None if it has none to time."""


def over_bass(label: int) -> list[int]:
    root, *upper = close_voicing(label)
    return [root - 12, *upper]


def change_notes(client: Client, address: str, old: list[int], new: list[int]) -> None:
    for pitches, velocity in ((old, 0), (new, 80)):
        for pitch in pitches:
            client.send(address, pitch, velocity)


def _drain(client: Client) -> None:
    while udp.receive(client.socket):
        pass


def _until(receiver: Any, start: bytes, began: float) -> float:
    receiver.settimeout(2)
    try:
        while start not in receiver.recv(65536)[:32]:
            pass
        return perf_counter() - began
    except TimeoutError:
        raise ForechordError("the daemon missed a beat") from None
    finally:
        receiver.setblocking(False)


def _exchange(client: Client, packet: bytes, reply: bytes, receiver: Any = None) -> float:
    _drain(client)
    began = perf_counter()
    client.socket.sendto(packet, client.address)
    return _until(receiver or client.socket, reply, began)


def symbols(client: Client, reply: bytes = b"/forecast", receiver: Any = None) -> Timings:
    """First choruses only, where the next chord is hardest to have ready."""
    for beat, position, label in gig():
        if not beat and reply != b"/beat":
            client.send("/reset")
            sleep(0.002)
        yield _exchange(client, encode("/beat", position, HARTE[label]), reply, receiver)


def keys(client: Client, period: float) -> Timings:
    """From the last key of a chord, struck just after the beat, to its revision.

    No revision is due if the chord was foreseen, so this may wait out the whole beat.
    """
    held: list[int] = []
    for _, position, label in gig():
        _exchange(client, encode("/beat", position), b"/forecast")
        voicing = over_bass(label)
        delay = None
        if voicing != held:
            sleep(0.004)
            _drain(client)
            change_notes(client, "/keys", held, voicing)
            held, began = voicing, perf_counter()
            with suppress(ForechordError):
                client.wait("/forecast", seconds=period)
                delay = perf_counter() - began
        yield delay


def notes(client: Client, address: str) -> Timings:
    """The beat itself, while keys or a melody are being played."""
    held: list[int] = []
    for beat, position, label in gig():
        delay = _exchange(client, encode("/beat", position), b"/forecast")
        sung = [close_voicing(label)[beat % 3] + 12]
        voicing = sung if address == "/melody" else over_bass(label)
        change_notes(client, address, held, voicing)
        held = voicing
        yield delay


def midi_clock(client: Client, port: Any, period: float) -> Timings:
    """From the tick that falls on the beat. Unlike the others, this takes the whole beat."""
    import mido

    tick = mido.Message("clock")
    port.send(mido.Message("start"))
    for _, _, label in gig():
        _drain(client)
        began = perf_counter()
        port.send(tick)
        delay = _until(client.socket, b"/forecast", began)
        for number in range(1, 24):
            sleep(max(began + number * period / 24 - perf_counter(), 0))
            port.send(tick)
            if number == 18:
                client.send("/chord", HARTE[label])
        yield delay


def virtual_output(backend: str | None) -> Any:
    with midi_backend.hushed(), midi_backend.explained("open a virtual MIDI port"):
        return midi_backend.backend(backend).open_output("clock", virtual=True, client_name="bench")


def usage(client: Client) -> tuple[float, float]:
    """Resident MiB, and seconds of processor time so far. Only Linux tells."""
    folder = Path(f"/proc/{client.process.pid}")
    if not folder.exists():
        return float("nan"), float("nan")
    resident = int((folder / "status").read_text().partition("VmRSS:")[2].split()[0]) / 1024
    busy = sum(int(task.read_text().split()[0]) for task in folder.glob("task/*/schedstat"))
    return resident, busy / 1e9


def watch_page(client: Client, stack: ExitStack) -> None:
    """Holds the page open from another process, and asks for the sound, as a browser would."""
    url = client.printed(r"stage page: http(\S+)")
    script = (
        "from websockets.sync.client import connect\n"
        f"page = connect('ws{url}live', proxy=None)\n"
        """page.send('[null, "sound", "here"]')\n"""
        "for _ in page: pass"
    )
    viewer = stack.enter_context(
        subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL)
    )
    stack.callback(viewer.kill)
