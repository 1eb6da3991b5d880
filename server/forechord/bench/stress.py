"""A long gig of notes and beats, checked for lost beats and for growth."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from time import perf_counter, sleep

import numpy as np

from forechord.bench import material
from forechord.bench.paths import change_notes, over_bass, usage
from forechord.client import Client
from forechord.errors import ForechordError

HEADER = ("Quarter of the gig", "Beats", "Missed or misnumbered", "p50, ms", "p99, ms", "MiB")


def stress(folder: Path, beats: int, period: float) -> Iterator[tuple]:
    """With a book, the page and a recording, and no reset. In real time, one core is kept busy."""
    book = material.write_book(folder / "book", 200)
    with ExitStack() as stack:
        options = (
            "--book",
            book,
            "--stage",
            "--stage-listen",
            0,
            "--record",
            folder / "take.jsonl",
        )
        client = stack.enter_context(Client(*map(str, options)))
        if period:
            stack.callback(
                stack.enter_context(
                    subprocess.Popen([sys.executable, "-c", "while True: pass"])
                ).kill
            )
        playing, held, began = enumerate(material.gig(choruses=4)), list[int](), perf_counter()
        for quarter in range(1, 5):
            delays, missed = [], 0
            for beat, (_, position, label) in islice(playing, beats // 4):
                sleep(max(began + beat * period - perf_counter(), 0))
                while client.receive(0):
                    pass
                sent = perf_counter()
                client.send("/beat", position)
                try:
                    client.wait("/forecast", beat, 0, seconds=period or 2)
                    delays.append(perf_counter() - sent)
                except ForechordError:
                    missed += 1
                released, held = held, over_bass(label)
                change_notes(client, "/keys", released, held)
                client.send("/melody", held[beat % 3] + 24, 80)
            middle, tail = 1000 * np.percentile(delays or [np.nan], [50, 99])
            yield quarter, beats // 4, missed, f"{middle:.2f}", f"{tail:.2f}", usage(client)[0]
