"""The engine for Python programs: no sockets, and no clock but the times that you give."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple
from warnings import warn

import numpy as np

from forechord.assembly import Parts
from forechord.engine import events, grid
from forechord.engine.settings import Settings
from forechord.errors import ForechordError, quoted
from forechord.formats.recording import LATEST_TIME
from forechord.ports.osc_in import Also, read_message
from forechord.theory.alphabet import ALPHABETS
from forechord.theory.spelling import SPELLINGS, key_name, label_names

_CLOCKS = ("auto", "osc", "tap", "internal", "follow")  # the others need a device or a network
_PERIOD = 0.5  # seconds between beats that are given no time
_AHEAD = 0.01  # seconds by which anything else with no time comes before the next beat
_LONGEST_WAIT = 600.0  # seconds: a longer gap is a freeze, whose beats are counted but not made
_BETWEEN_TUNES = 5.0  # seconds: longer than the slowest beat, so never taken for one

Notes = Sequence[int] | np.ndarray


class Forecast(NamedTuple):
    beat: int
    revision: int
    heard: str
    chords: tuple[str, ...]
    confidence: tuple[float, ...]
    distribution: np.ndarray  # [step, chord], in the order of `Companion.chords`


class Form(NamedTuple):
    length: int  # in beats
    place: int  # from 1


class Tune(NamedTuple):
    title: str
    transposition: int
    bar: int
    confidence: float


class Pulse(NamedTuple):
    time: float
    beat: int  # from 0; in a count-in, minus the clicks that are left
    position: int
    metre: int
    tempo: float
    sureness: float


class Companion:
    """Feed it beats, chords and notes; read `forecast`.

    Times are in seconds. With none, each beat comes one period after the last, and whatever is
    given between two beats comes just ahead of the second, and so belongs to it. After a
    reset or a cue, times may start again from any number.
    """

    def __init__(
        self,
        model: str | PathLike[str] = "recall",
        *,
        alphabet: int = 169,
        spelling: str = "harte",
        style: str = "auto",
        book: str | PathLike[str] | Iterable[str | PathLike[str]] = (),
        metre: int | None = None,
        clock: str = "auto",
        tightness: float = Settings().tightness,
    ) -> None:
        if alphabet not in ALPHABETS or spelling not in SPELLINGS:
            raise ForechordError(
                f"the alphabet must be one of {ALPHABETS}, and the spelling one of {SPELLINGS}"
            )
        if clock not in _CLOCKS or not (isinstance(tightness, int | float) and 0 <= tightness <= 1):
            raise ForechordError(f"the clock must be one of {_CLOCKS}, and tightness from 0 to 1")
        paths = [Path(book)] if isinstance(book, str | PathLike) else list(map(Path, book))
        parts = Parts.load(str(model), alphabet, style, paths, warn=warn)
        self._engine = parts.engine(Settings(alphabet, clock, tightness=tightness), self._keep)
        self._latest: dict[type, events.Output] = {}
        self._next_beat, self._now = 0.0, -_AHEAD  # in the engine's time, which never goes back
        self._offset = 0.0  # from the caller's time to the engine's
        self._may_restart = True
        self.chords = label_names(spelling)[:alphabet]
        if metre:
            self.send("/metre", metre)

    def _keep(self, output: events.Output) -> None:
        if isinstance(output, events.Cleared) and output.cause is events.Cause.RESET:
            self._latest.clear()
            self._may_restart = True
        self._latest[type(output)] = output

    def _move_to(self, time: float) -> None:
        if not isinstance(time, Real) or not abs(time) < LATEST_TIME:
            raise ForechordError(f"the time must be a number of seconds, not {quoted(time)}")
        if self._may_restart and time + self._offset < self._now:
            self._offset = self._now + _BETWEEN_TUNES - float(time)
        last, self._may_restart = self._now, False
        self._now = max(last, float(time) + self._offset)
        if last < self._now < last + _LONGEST_WAIT:
            self._engine.wait(self._now)

    def send(
        self, address: str, *arguments: float | str | Notes, time: float | None = None
    ) -> None:
        """Any message of the OSC interface. A bad one raises, after a beat in it has counted."""
        if time is None:
            self._now = max(self._now, self._next_beat - (0 if address == "/beat" else _AHEAD))
        else:
            self._move_to(time)
        for event in read_message(address, list(_spread(arguments))):
            if isinstance(event, events.Problem):
                self._latest[events.Problem] = event
            elif not isinstance(event, Also):
                self._engine.handle(event, self._now)
        if address == "/beat":
            self._next_beat = self._now + _PERIOD
        if isinstance(problem := self._latest.pop(events.Problem, None), events.Problem):
            raise ForechordError(problem.text)

    def beat(
        self, chord: str | Notes | None = None, position: int = 0, time: float | None = None
    ) -> Forecast:
        self.send("/beat", position, () if chord is None else chord, time=time)
        assert self.forecast
        return self.forecast

    def chord(self, chord: str | Notes, time: float | None = None) -> None:
        self.send("/chord", chord, time=time)

    def keys(self, pitch: int, velocity: int = 80, time: float | None = None) -> None:
        self.send("/keys", pitch, velocity, time=time)

    def sustain(self, down: bool, time: float | None = None) -> None:
        self.send("/sustain", 127 * down, time=time)

    def melody(self, pitch: int, velocity: int = 80, time: float | None = None) -> None:
        self.send("/melody", pitch, velocity, time=time)

    def tap(self, time: float) -> None:
        self.send("/tap", time=time)

    def wait(self, time: float) -> None:
        """Let time pass, so that a beat or a revision which is due gets made."""
        self._move_to(time)
        self._engine.handle(events.Wake(), self._now)

    def reset(self, time: float | None = None) -> None:
        self.send("/reset", time=time)

    @property
    def forecast(self) -> Forecast | None:
        """The latest, with any revision."""
        latest, heard = self._latest.get(events.Forecast), self._latest.get(events.Heard)
        if not isinstance(latest, events.Forecast):
            return None
        chord = self.chords[heard.label if isinstance(heard, events.Heard) else 0]
        names = tuple(self.chords[label] for label in latest.labels)
        return Forecast(
            latest.beat, latest.revision, chord, names, latest.confidence, latest.chances.copy()
        )

    @property
    def pulse(self) -> Pulse | None:
        """The latest beat, whichever clock gave it."""
        last = self._latest.get(grid.Pulse)
        if not isinstance(last, grid.Pulse):
            return None
        time = last.time - self._offset
        return Pulse(time, last.beat, last.position, last.metre, last.tempo, last.sureness)

    @property
    def next_beat(self) -> float | None:
        """When it is expected, while a clock is playing."""
        return self._engine.next_beat - self._offset if self._engine.transport.grid else None

    @property
    def key(self) -> str | None:
        key = self._latest.get(events.Key)
        return key_name(key.key) if isinstance(key, events.Key) else None

    @property
    def form(self) -> Form | None:
        form = self._latest.get(events.Form)
        if not isinstance(form, events.Form) or not form.length:
            return None
        return Form(form.length, form.place)

    @property
    def tune(self) -> Tune | None:
        match = self._latest.get(events.Match)
        if not isinstance(match, events.Match) or not match.title:
            return None
        return Tune(match.title, match.transposition, match.bar, match.confidence)


def _spread(arguments: Iterable[Any]) -> Iterator[Any]:
    """As OSC would bring them: plain numbers and strings, with a chord's notes one by one."""
    for argument in arguments:
        if isinstance(argument, np.ndarray | np.generic):
            argument = argument.tolist()
        if isinstance(argument, Iterable) and not isinstance(argument, str):
            yield from (x.item() if isinstance(x, np.generic) else x for x in argument)
        else:
            yield argument
