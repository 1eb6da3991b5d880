"""A long gig with everything on, checked for lost beats, errors and growth."""

import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from threading import Event, Thread
from time import perf_counter, sleep

from forechord.bench import hurried, material, takes
from forechord.bench.paths import usage, watch_page
from forechord.client import Client

HEADER = ("Quarter", "Beats", "Missed or misnumbered", "Errors", "% of a core", "MiB")
_GENERATED_BOOK = 1400  # tunes
_HURRIED = ("-m", "forechord.bench.hurried", "serve")


def stress(
    folder: Path, seconds: float, real_time: bool, files: Sequence[Path], book: Sequence[Path]
) -> Iterator[tuple]:
    """It follows, with a band, a book, the page and a recording. In real time, a core is busy."""
    playing = takes.night(files)
    playing = chain([next(playing)], playing)  # the files are read before the clock starts
    options = ["--clock", "follow", "--band", "swing", "--stage-listen", "0"]
    options += ["--record", str(folder / "take.jsonl")]
    for path in book or [material.write_book(folder / "book", _GENERATED_BOOK)]:
        options += ["--book", str(path)]
    with ExitStack() as stack:
        client = Client(*options) if real_time else Client(*options, program=_HURRIED)
        stack.enter_context(client)
        watch_page(client, stack)
        sleep(hurried.STARTING_UP)
        if real_time:
            spinner = subprocess.Popen([sys.executable, "-c", "while True: pass"])
            stack.callback(stack.enter_context(spinner).kill)
        tally, over = Counter[str](), Event()
        listener = Thread(target=_listen, args=(client, tally, over))
        listener.start()
        stack.callback(listener.join)
        stack.callback(over.set)

        began, quarter, (_, busy) = perf_counter(), 1, usage(client)
        for time, packet in playing:
            while time > quarter * seconds / 4:
                if not real_time:
                    _catch_up(client)
                earlier, (memory, busy) = busy, usage(client)
                counts = (tally.pop(name, 0) for name in ("beats", "missed", "errors"))
                yield quarter, *counts, 400 * (busy - earlier) / seconds, memory
                if (quarter := quarter + 1) > 4:
                    return
            if real_time:
                sleep(max(began + time - perf_counter(), 0))
                client.socket.sendto(packet, client.address)
            else:
                print(time, packet.hex(), file=client.process.stdin)


def _catch_up(client: Client) -> None:
    """Waits until the hurried daemon has played all that it has been given."""
    assert client.process.stdin
    client.process.stdin.flush()
    earlier = -1.0
    while (busy := usage(client)[1]) > earlier:
        earlier = busy
        sleep(0.2)


def _listen(client: Client, tally: Counter[str], over: Event) -> None:
    last = -1
    while not over.is_set():
        match client.receive(0.1):
            case ["/forecast", beat, 0, *_] if beat >= 0:
                tally.update(beats=1, missed=beat not in (0, last + 1))
                last = beat
            case ["/error", *_]:
                tally.update(errors=1)
