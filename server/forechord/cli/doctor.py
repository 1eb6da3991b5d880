"""forechord doctor."""

import socket
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from importlib.metadata import version
from select import select
from time import perf_counter, sleep
from typing import Any

import click

from forechord.assembly import Parts
from forechord.cli.options import ADDRESS
from forechord.errors import ForechordError, printable
from forechord.ports import midi_backend, udp
from forechord.ports.midi_device import MidiDevice
from forechord.ports.midi_routing import BACKENDS
from forechord.ports.osc_packets import Message, encode, unpack


@click.command()
@click.option("--listen", type=ADDRESS, default="127.0.0.1:9410")
@click.option("--midi-in", multiple=True, metavar="NAME", help="Watch only this port. Repeatable.")
@click.option("--midi-backend", "backend", type=click.Choice(list(BACKENDS)))
@click.option("--dicy2", type=ADDRESS, help="Ask this Dicy2 server for its agents.")
@click.option("--dicy2-replies", type=ADDRESS, default="127.0.0.1:1233")
@click.option(
    "--seconds",
    type=click.FloatRange(0, 600),
    default=3.0,
    help="How long to watch. Play meanwhile.",
)
def doctor(
    listen: udp.Address,
    midi_in: tuple[str, ...],
    backend: str | None,
    dicy2: udp.Address | None,
    dicy2_replies: udp.Address,
    seconds: float,
) -> None:
    """Show ports and devices, and whether notes, clock and agent are arriving."""
    click.echo(f"forechord {version('forechord')}, Python {sys.version.split()[0]}, {sys.platform}")
    parts = Parts.load()
    parts.keys(), parts.melody(), parts.pooling()
    click.echo("Models: loaded")
    with ExitStack() as stack:
        checks = [_midi(midi_in, backend, seconds, stack), _osc(listen, stack)]
        checks += [_dicy2(dicy2, dicy2_replies, stack)] if dicy2 else []
        # Each check opens its ports and yields None; all then watch together.
        for check in checks:
            _print_until_waiting(check)
        click.echo(f"Watching for {seconds:g} s...")
        sleep(seconds)
        for check in checks:
            _print_until_waiting(check)


def _print_until_waiting(check: Iterator[str | None]) -> None:
    try:
        while line := next(check, None):
            click.echo(printable(line))
    except ForechordError as error:
        click.echo(printable(str(error)))


def _midi(
    wanted: tuple[str, ...], backend: str | None, seconds: float, stack: ExitStack
) -> Iterator[str | None]:
    try:
        with midi_backend.hushed(), midi_backend.explained("list ports"):
            system = midi_backend.backend(backend)
            inputs, outputs = system.get_input_names(), system.get_output_names()
    except ForechordError as error:
        raise ForechordError(f"MIDI: {error}. OSC works without it.") from error
    yield f"MIDI inputs: {', '.join(inputs) or 'none'}"
    yield f"MIDI outputs: {', '.join(outputs) or 'none'}"
    counts: dict[str, Counter[str]] = {}
    for name in wanted or inputs:
        count = Counter[str]()
        try:
            device = MidiDevice(name, backend, lambda *_: None, partial(_tally, count))
        except ForechordError as error:
            yield f"MIDI: {error}"
        else:
            counts[stack.enter_context(closing(device)).name] = count
    yield None
    for name, count in counts.items():
        channels = ", ".join(kind for kind in sorted(count) if kind.isdigit())
        notes = sum(times for kind, times in count.items() if kind.isdigit())
        clock = (
            f"clock at about {count['clock'] * 2.5 / seconds:.0f} BPM"
            if count["clock"] and seconds
            else "no clock"
        )
        played = f"{notes} notes on channel {channels}" if notes else "no notes"
        controls = "".join(f", {kind}" for kind in sorted(count) if kind.startswith("cc"))
        yield f"{name}: {played}, {clock}{controls}"


def _tally(count: Counter[str], message: Any) -> None:
    count[_kind(message)] += 1


def _kind(message: Any) -> str:
    if message.type == "note_on" and message.velocity:
        return str(message.channel + 1)
    return f"cc{message.control}" if message.type == "control_change" else message.type


def _osc(address: udp.Address, stack: ExitStack) -> Iterator[str | None]:
    try:
        sockets = [stack.enter_context(s) for s in udp.listen(address, "--listen")]
    except ForechordError as error:
        raise ForechordError(f"OSC: {error} (a running daemon would explain this)") from error
    yield f"OSC: {address} is free"
    yield None
    counts = Counter(message.address for message in _waiting(sockets))
    yield (
        f"OSC: {', '.join(f'{n} {name}' for name, n in counts.most_common(8)) or 'nothing arrived'}"
    )


def _dicy2(server: udp.Address, replies: udp.Address, stack: ExitStack) -> Iterator[str | None]:
    try:
        sockets = [stack.enter_context(s) for s in udp.listen(replies, "--dicy2-replies")]
    except ForechordError as error:
        raise ForechordError(
            f"Dicy2: cannot hear replies on {replies}, which Max or a daemon has"
        ) from error
    stack.enter_context(closing(udp.Sender(server))).send(encode("/server", "query_agents"))
    yield None
    answers = [words[1:] for _, words in _waiting(sockets) if words[:1] == ["query_agents"]]
    yield (
        f"Dicy2: agents {', '.join(map(str, answers[0]))}"
        if answers
        else f"Dicy2: no reply from {server}; start the server"
    )


def _waiting(sockets: list[socket.socket]) -> Iterator[Message]:
    deadline = perf_counter() + 1
    while (ready := select(sockets, (), (), 0)[0]) and perf_counter() < deadline:
        for item in unpack(udp.receive(ready[0]) or b""):
            yield item if isinstance(item, Message) else Message("not OSC", [])
