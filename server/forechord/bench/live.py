"""Round trips. The paths of a round take turns within each beat, beside an echo."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter, sleep
from typing import NamedTuple

import numpy as np

from forechord.bench import paths
from forechord.bench.material import write_book
from forechord.client import Client
from forechord.errors import ForechordError
from forechord.ports import udp

HEADER = (
    "Path",
    "p50, ms",
    "p50 / echo",
    "p99 / echo",
    "Worst, ms",
    "Back to back, p50 / echo",
    "MiB",
    "% of a core",
)
_WARM_UP = 8


class Case(NamedTuple):
    name: str
    client: Client
    timings: paths.Timings
    hurries: bool = True  # makes sense back to back


def _paced(cases: Sequence[Case], beats: int, period: float) -> list[list[float]]:
    delays: list[list[float]] = [[] for _ in cases]
    # The echo goes last, so that a path which fills its beat leaves it the final moment.
    began = perf_counter()
    for beat in range(_WARM_UP + beats):
        for index, case in enumerate(cases):
            sleep(max(began + (beat + index / len(cases)) * period - perf_counter(), 0))
            if (delay := next(case.timings)) and beat >= _WARM_UP:
                delays[index].append(delay)
    return delays


def _round(cases: Sequence[Case], beats: int, period: float) -> Iterator[tuple]:
    before, began = [paths.usage(case.client)[1] for case in cases], perf_counter()
    paced = _paced(cases, beats, period)
    used, elapsed = [paths.usage(case.client) for case in cases], perf_counter() - began
    hurried = [np.median(_paced([case], beats, 0)[0]) if case.hurries else np.nan for case in cases]
    floor = np.percentile(paced[-1], [50, 99])
    for case, delays, hurry, earlier, (memory, busy) in list(
        zip(cases, paced, hurried, before, used)
    )[:-1]:
        middle, tail, worst = np.percentile(delays or [np.nan], [50, 99, 100])
        ratios = (middle / floor[0], tail / floor[1])
        yield (
            case.name,
            f"{1000 * middle:.2f}",
            *ratios,
            1000 * worst,
            hurry / hurried[-1],
            round(memory, 0),
            100 * (busy - earlier) / elapsed,
        )


def live(
    folder: Path, beats: int, bpm: float, backend: str | None, warn: Callable[[str], None]
) -> Iterator[tuple]:
    period = 60 / bpm
    with ExitStack() as stack:

        def start(*options: object) -> Client:
            return stack.enter_context(Client(*map(str, options)))

        def symbols(name: str, *options: object) -> Case:
            client = start(*options)
            return Case(name, client, paths.symbols(client))

        floor = stack.enter_context(Client(program=("-m", "forechord.bench.echo")))
        echo = Case("Echo", floor, paths.symbols(floor, b"/beat"))
        cases = [
            symbols("OSC beat"),
            symbols(
                "With the page and a recording",
                "--stage",
                "--stage-listen",
                0,
                "--record",
                folder / "take.jsonl",
            ),
            symbols("With a book of 1,400", "--book", write_book(folder / "book", 1400)),
            symbols("With a book of 14,000", "--book", write_book(folder / "large", 14_000)),
        ]
        paths.watch_page(cases[1].client, stack)
        yield from _round([*cases, echo], beats, period)

        band = ("--band", "swing")
        cases = [
            symbols("With a band", *band),
            symbols("With a band, sounding in the page", *band, "--stage-listen", 0),
        ]
        paths.watch_page(cases[1].client, stack)
        yield from _round([*cases, echo], beats, period)

        agent = stack.enter_context(udp.listen(udp.Address("127.0.0.1", 0), "")[0])
        a_patchs = ("--dicy2", udp.bound_address(agent), "--agent", "forechord")
        driver, pianist, singer = start(*a_patchs), start(), start()
        cases = [
            Case(
                "Beat to Dicy2 query", driver, paths.symbols(driver, b"/forechord\0\0,ssis", agent)
            ),
            Case("Beat, with keys", pianist, paths.notes(pianist, "/keys")),
            Case("Beat, with melody", singer, paths.notes(singer, "/melody")),
        ]
        yield from _round([*cases, echo], beats, period)

        pianist = start()
        pressing = Case("Key press to revision", pianist, paths.keys(pianist, period), False)
        yield from _round([pressing, echo], beats, period)

        cases = [symbols("`--model multiscale`", "--model", "multiscale")]
        if find_spec("torch"):
            baseline = stack.enter_context(
                Client(program=("-m", "forechord_training.paper.server"))
            )
            cases.append(
                Case("Baseline: the paper's model in PyTorch", baseline, paths.symbols(baseline))
            )
        yield from _round([*cases, echo], beats, period)

        try:
            port = stack.enter_context(paths.virtual_output(backend))
            follower = start("--midi-in", "bench", *["--midi-backend", backend] * bool(backend))
        except ForechordError as error:
            warn(f"MIDI clock was not timed: {error}")
        else:
            sleep(0.5)
            yield from _round(
                [
                    Case("MIDI clock", follower, paths.midi_clock(follower, port, period), False),
                    echo,
                ],
                beats,
                period,
            )
