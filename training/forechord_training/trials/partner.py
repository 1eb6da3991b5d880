"""A real Dicy2 agent that learns from a real pianist, through the daemon and in real time."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np

from forechord.client import Client
from forechord.engine import events
from forechord.formats.chart_writer import write_chart
from forechord.formats.recording import read_recording
from forechord.ports.dicy2.memory import ON_THE_BEAT
from forechord.report.tables import table
from forechord.theory.alphabet import HARTE, N, chord_of
from forechord_training.keys.take import Take
from forechord_training.trials.keys import key_inputs
from forechord_training.trials.pianist import takes_in_time
from forechord_training.trials.playing import Trial

HEADER = (
    "Tune",
    "Beats",
    "Errors",
    "Beats planned, %",
    "Agent's notes",
    "In the chord, %",
    "The pianist's, %",
    "Forecast after, p99 ms",
)
_SERVER = ("--dicy2", "127.0.0.1:4566")
_TAKES = 5
_LAST_REPLY = 0.2  # seconds to wait for it
_LISTENING = 8  # beats before it has anything to play


def partner(trial: Trial) -> Iterator[str]:
    rows = []
    for labelled in takes_in_time(trial)[:_TAKES]:
        take, chart = labelled.take, labelled.chart
        take = take._replace(notes=take.notes[~take.notes["bass"]])
        bars = np.split(chart.labels, np.flatnonzero(chart.positions == 1)[1:])
        rows.append((chart.title, *played_live(take, [bar.tolist() for bar in bars], _SERVER)))
    yield table("Each tune is cued, and the agent starts with nothing", HEADER, rows)


def played_live(take: Take, bars: Sequence[Sequence[int]], options: Sequence[str]) -> list[Any]:
    with TemporaryDirectory() as folder:
        chart, recording = Path(folder, "chart.txt"), Path(folder, "take.jsonl")
        chart.write_text(write_chart("Tune", [[HARTE[x] for x in bar] for bar in bars]))
        book = ("--book", str(chart), "--cue", "Tune", "--record", str(recording))
        with Client(*options, *book) as daemon:
            daemon.wait("/health", "Agent", 1, seconds=30)
            replies, delays = _play(daemon, take)
        inputs = (event for _, event in read_recording(recording, print).inputs)
        plans = {plan.beat: plan.label for plan in inputs if isinstance(plan, events.Plan)}
    labels = take.tune.labels
    agents = [(beat, pitch) for _, _, pitch, force, _, beat in _only("/note", replies) if force]
    return [
        len(labels),
        len(_only("/error", replies)),
        100 * np.mean([plans.get(beat, N) != N for beat in range(_LISTENING, len(labels))]),
        len(agents),
        _in_chord(agents, labels),
        _in_chord(take.notes[["start", "pitch"]].tolist(), labels),
        1000 * np.percentile(delays, 99, method="higher"),
    ]


def _only(address: str, replies: Iterable[list[Any]]) -> list[list[Any]]:
    return [reply for reply in replies if reply[0] == address]


def _play(daemon: Client, take: Take) -> tuple[list[list[Any]], list[float]]:
    """All the replies, and how long each beat waited for its forecast: for ever, if none came."""
    replies, sent, delays = [], list[float](), list[float]()
    inputs = sorted(key_inputs(take), key=lambda timed: timed[0])
    inputs.append((inputs[-1][0] + _LAST_REPLY, events.Wake()))
    origin = perf_counter() - inputs[0][0]
    for time, event in inputs:
        while (left := origin + time - perf_counter()) > 0:
            if reply := daemon.receive(left):
                replies.append(reply)
                if reply[0] == "/forecast" and reply[1] >= 0 and reply[2] == 0:
                    delays[reply[1]] = perf_counter() - sent[reply[1]]
        match event:
            case events.KeyNote(pitch, velocity):
                daemon.send("/keys", pitch, velocity)
            case events.Sustain(down):
                daemon.send("/sustain", int(down))
            case events.Tempo(bpm):
                daemon.send("/tempo", bpm)
            case events.Beat(position):
                sent.append(perf_counter())
                delays.append(np.inf)
                daemon.send("/beat", position)
    return replies, delays


def _in_chord(notes: Iterable[tuple[float, int]], labels: np.ndarray) -> float:
    """Of notes as (beat, pitch). One that is a touch early is the next beat's, whoever plays it."""
    placed = ((int(beat + ON_THE_BEAT), pitch) for beat, pitch in notes)
    judged = [
        (labels[at], pitch) for at, pitch in placed if 0 <= at < len(labels) and labels[at] > N
    ]
    return 100 * float(np.mean([pitch % 12 in chord_of(x).pitch_classes for x, pitch in judged]))
