"""What many tests share."""

import os
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import fields
from functools import cache
from pathlib import Path

import pytest

from forechord.assembly import Parts
from forechord.engine import events
from forechord.engine.settings import Settings
from forechord.formats.book import DEMO_TUNES
from forechord.formats.text_chart import parse_chart
from forechord.theory.alphabet import HARTE, parse_label
from forechord.theory.score import Note, Score
from forechord.theory.spelling import label_names

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("FORECHORD_DATA", ROOT / "data"))
TRAM, LANTERN, KETTLE = (
    parse_chart((DEMO_TUNES / f"{name}.txt").read_text())
    for name in ("last-tram-home", "paper-lantern", "kettle-blues")
)


def program(name):
    return shutil.which(name) or pytest.skip(f"needs the program {name}")


def corpus(*names):
    for name in names:
        if not (DATA / name).is_dir():
            pytest.skip(f"needs the {name} corpus; run: forechord data {name}")
    return DATA


def unheard_tunes():
    """The holdout if there is one, else Realbook's part of the test split."""
    from forechord_training.corpora.chords import READERS, tune_lines
    from forechord_training.corpora.splits import Repertoire

    if path := os.environ.get("FORECHORD_HOLDOUT"):
        return tune_lines(Path(path))
    return [
        t
        for t in Repertoire.load(corpus(*READERS), READERS, None).split().test
        if t.corpus == "realbook"
    ]


def forechord(*arguments, **options):
    command = [sys.executable, "-m", "forechord", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def refusal(*arguments):
    """The one line that a mistake must give."""
    result = forechord(*arguments)
    assert result.returncode and len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def free_port(kind=socket.SOCK_DGRAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def replies_until(daemon, is_last, seconds=20):
    """All that it sends, up to and with the awaited message.

    A `/status` comes every second, so a timeout for each message would never be reached.
    """
    replies, deadline = [], time.monotonic() + seconds
    while not replies or not is_last(replies[-1]):
        assert time.monotonic() < deadline, f"it never came; the last were {replies[-5:]}"
        if reply := daemon.receive(deadline - time.monotonic()):
            replies.append(reply)
    return replies


def labels(symbols):
    return [parse_label(symbol) for symbol in symbols.split()]


def names(chart):
    return [HARTE[label] for label in chart.labels]


def air():
    """Sixteen bars in C, written for these tests."""
    bars = (
        "60 64 67 64|65 69 72 69|67 71 74 71|72 67 64 60|69 72 76 72|65 69 62 65|67 71 62 "
        "65|64 60 60 60"
    )
    pitches = [int(pitch) for pitch in bars.replace("|", " ").split()] * 2
    return Score(
        "Air", [4] * 16, [Note(beat, beat + 1, pitch) for beat, pitch in enumerate(pitches)]
    )


@cache
def parts():
    return Parts.load()


def leading(event, count):
    """An event's first fields."""
    return tuple(getattr(event, field.name) for field in fields(event)[:count])


class Rig:
    """The engine with the shipped models, and a clock that the test moves."""

    def __init__(self, book=None, period=0.5, beat_lengths=(), **settings):
        self.outputs, self.period, self.time = [], period, 100.0
        own = parts()._replace(book=book, beat_lengths=beat_lengths)
        self.engine = own.engine(Settings(**settings), self.outputs.append)

    def send(self, event, after=0.0):
        """`after` is in beats."""
        self.time += after * self.period
        if self.engine.due < self.time:
            self.engine.wait(self.time)
        self.engine.handle(event, self.time)

    def ticks(self, count, source="", chords=None):
        """MIDI clock at the rig's tempo, each tick with its gap after it."""
        for tick in range(count):
            if chords and tick % 24 == 0:
                self.send(events.ChordChange(chords[tick // 24]))
            self.send(events.MidiClock(events.ClockMessage.TICK, 0, source))
            self.time += self.period / 24

    def beats(self):
        """What was last said of each beat since the last reset."""
        said = {}
        for output in self.outputs:
            if type(output) is events.Cleared and output.cause == events.Cause.RESET:
                said = {}
            elif type(output) is events.Heard and output.beat >= 0:
                said[output.beat] = output
        return list(said.values())

    def positions(self):
        return [heard.position for heard in self.beats()]

    def freeze(self, seconds, *backlog):
        """The process stands still, and then reads what has piled up."""
        self.time += seconds
        for event in (events.Backlog(True), *backlog, events.Backlog(False)):
            self.engine.handle(event, self.time)

    def wait(self, beats):
        self.send(events.Wake(), beats)

    def play(self, beats):
        """Takes (label, position, metre) beats; returns the share called four beats ahead."""
        called = []
        for label, position, metre in beats:
            self.send(events.Metre(metre))
            self.send(events.Beat(position, label))
            called.append(self.last(events.Forecast).labels[3])
            self.wait(1)
        hits = [call == beat[0] for call, beat in zip(called, beats[4:])]
        return sum(hits) / max(len(hits), 1)

    def press(self, *pitches, velocity=80):
        for pitch in pitches:
            self.send(events.KeyNote(pitch, velocity))

    def lift(self, *pitches):
        self.press(*pitches, velocity=0)

    def all(self, kind):
        return [output for output in self.outputs if type(output) is kind]

    def last(self, kind):
        return next(output for output in reversed(self.outputs) if type(output) is kind)

    def history(self):
        self.engine.finish()
        return [HARTE[beat.label] for beat in self.all(events.Settled)]


def bar_names(bars):
    """Each bar's chords, such as `C Dm7+G7`."""
    jazz = label_names("jazz")
    return " ".join("+".join(jazz[label] for label in dict.fromkeys(bar)) for bar in bars)


def parts_of(chart):
    """What comes before the chorus, the chorus, and the ending, with slashes between."""
    chorus = chart.layout.chorus(len(chart.bars))
    parts = chart.bars[: chorus.start], chart.chorus, chart.bars[chorus.stop :]
    return " / ".join(map(bar_names, parts)).strip()
