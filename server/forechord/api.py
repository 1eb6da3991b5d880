"""The engine for Python programs: no sockets, and no clock but the times that you give."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple
from warnings import warn

import numpy as np

from forechord.assembly import Parts
from forechord.engine import events
from forechord.engine.settings import Settings
from forechord.errors import ForechordError
from forechord.ports.osc_in import Also, read_message
from forechord.theory.alphabet import ALPHABETS
from forechord.theory.spelling import SPELLINGS, key_name, label_names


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


class Companion:
    """Feed it beats, chords and notes; read `forecast`.

    Times are in seconds. With none, each beat comes one period after the last, and whatever is
    given between two beats comes just ahead of the second, and so belongs to it.
    """

    def __init__(
        self,
        model: str | PathLike[str] = "recall",
        *,
        alphabet: int = 169,
        spelling: str = "harte",
        style: str = "jazz",
        book: str | PathLike[str] | Iterable[str | PathLike[str]] = (),
        metre: int | None = None,
    ) -> None:
        if alphabet not in ALPHABETS or spelling not in SPELLINGS:
            raise ForechordError(
                f"the alphabet must be one of {ALPHABETS}, and the spelling one of {SPELLINGS}"
            )
        paths = [Path(book)] if isinstance(book, str | PathLike) else list(map(Path, book))
        parts = Parts.load(str(model), alphabet, style, paths, warn=warn)
        self._engine = parts.engine(
            Settings(alphabet), lambda out: self._latest.update({type(out): out})
        )
        self._latest: dict[type, events.Output] = {}
        self._next_beat, self._now = 0.0, -0.01
        self.chords = label_names(spelling)[:alphabet]
        if metre:
            self.send("/metre", metre)

    def send(self, address: str, *arguments: float | str, time: float | None = None) -> None:
        """Any message of the OSC interface. A bad one raises, after a beat in it has counted."""
        ahead = self._next_beat - 0.01 * (address != "/beat")
        self._now = max(ahead, self._now) if time is None else time
        for event in read_message(
            address, [a.item() if isinstance(a, np.generic) else a for a in arguments]
        ):
            if isinstance(event, events.Problem):
                self._latest[events.Problem] = event
            elif not isinstance(event, Also):
                self._engine.handle(event, self._now)
        if address == "/beat":
            self._next_beat = self._now + 0.5
        if isinstance(problem := self._latest.pop(events.Problem, None), events.Problem):
            raise ForechordError(problem.text)

    def beat(
        self, chord: str | Sequence[int] | None = None, position: int = 0, time: float | None = None
    ) -> Forecast:
        self.send(
            "/beat", position, *([chord] if isinstance(chord, str) else chord or ()), time=time
        )
        assert self.forecast
        return self.forecast

    def chord(self, chord: str | Sequence[int], time: float | None = None) -> None:
        self.send("/chord", *([chord] if isinstance(chord, str) else chord), time=time)

    def keys(self, pitch: int, velocity: int = 80, time: float | None = None) -> None:
        self.send("/keys", pitch, velocity, time=time)

    def sustain(self, down: bool, time: float | None = None) -> None:
        self.send("/sustain", 127 * down, time=time)

    def melody(self, pitch: int, velocity: int = 80, time: float | None = None) -> None:
        self.send("/melody", pitch, velocity, time=time)

    def wait(self, time: float) -> None:
        """Let time pass, so that a revision which is due gets made."""
        self._now = time
        self._engine.handle(events.Wake(), time)

    def reset(self) -> None:
        self.send("/reset")
        self._latest.clear()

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
