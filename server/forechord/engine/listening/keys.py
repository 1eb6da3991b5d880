"""Reads chords from a keyboard, with a network and one rule: a plain chord is what it is."""

from collections.abc import Callable, Sequence
from math import inf

import numpy as np

from forechord.engine.forecasters import Network
from forechord.engine.listening.keyboard import CLOSE, Keyboard, beat_context
from forechord.engine.listening.span import PUSH, Changes, Span
from forechord.engine.notes import Part, PlayedNote
from forechord.theory.voicings import block_labels

_BASS_MEMORY = 2.4  # beats for which a low note still stands under the chords after it
_BASS_BELOW = 50
_BASS_GAP = 4  # semitones


class KeysListener:
    def __init__(self, network: Callable[[], Network], rootless: bool) -> None:
        self._network, self._rootless = network, rootless
        self.keyboard = Keyboard()
        self.blocks: Changes[tuple[int, ...]] = Changes(())
        self.touched = self.struck = -inf
        self.reset()

    def reset(self) -> None:
        self._state: Sequence[np.ndarray] = ()
        self._cache: dict[tuple[Span, float], Sequence[np.ndarray]] = {}

    def note(self, note: PlayedNote, time: float, period: float) -> None:
        """A note of the log has been struck, lifted or ended."""
        self.touched, bass = time, note.part is Part.BASS
        if note.lifted == inf:
            self.struck = time
            self.keyboard.press(note.pitch, time, bass)
            self.blocks.add(time, self._block(time, period))
            return
        if note.lifted == time:
            self.keyboard.release(note.pitch, time, bass, rings=note.ended == inf)
            # In legato playing the new chord is only plain once the old one has let go.
            legato = time - self.struck < PUSH * period / 2 or not self.blocks.latest
            if legato and time - self.struck < period and (block := self._block(time, period)):
                self.blocks.add(time, block)
        if note.ended == time and not bass:
            self.keyboard.damp(note.pitch, time)

    def silence(self, time: float) -> None:
        self.touched = time
        self.keyboard.silence(time)
        self.blocks.add(time, ())

    def _block(self, time: float, period: float) -> tuple[int, ...]:
        held = self.keyboard.held.values()
        pitches = [stroke.pitch for stroke in held]
        if self._rootless or len(pitches) > 5 or not (labels := block_labels(pitches)):
            return ()
        for stroke in self.keyboard.strokes:
            recent = stroke.ended > time or stroke.onset > time - _BASS_MEMORY * period
            below = stroke.pitch < min(pitches) - _BASS_GAP or stroke.bass
            if recent and below and not stroke.plain:
                return ()
        for stroke in held:
            stroke.plain = True
        return labels

    def silent(self, span: Span, until: float) -> bool:
        since = span.start - (1 - PUSH) * span.period
        return not any(
            stroke.onset <= until and (stroke.onset >= since or stroke.ended > until)
            for stroke in reversed(self.keyboard.strokes)
        )

    def has_bass(self, span: Span, until: float) -> bool:
        since = span.start - span.period / 2
        return any(
            stroke.pitch < _BASS_BELOW and stroke.onset <= until and stroke.ended > since
            for stroke in self.keyboard.strokes
        )

    def chances(self, span: Span, until: float, closed: Span | None = None) -> np.ndarray:
        """The chord of `span` so far. `closed` is the beat before, if it is not yet settled."""
        state = self._run(closed, closing_time(closed), self._state)[1:] if closed else self._state
        return self._run(span, until, state)[0]

    def settle(self, span: Span) -> None:
        self._state = self._run(span, closing_time(span), self._state)[1:]
        following = (span.start + span.period, closing_time(span))
        self._cache = {k: v for k, v in self._cache.items() if (k[0].start, k[1]) == following}
        self.keyboard.forget(span.start)

    def _run(self, span: Span, until: float, state: Sequence[np.ndarray]) -> Sequence[np.ndarray]:
        # Only a closed beat is worth keeping: nothing played later can change it.
        closed = until == closing_time(span) or until < span.start
        if closed and (known := self._cache.get((span, until))):
            return known
        features = self.keyboard.features(span.start, span.period, until)
        context = beat_context((until - span.start) / span.period, *span[1:])
        network = self._network()
        state = state or [np.zeros(shape, np.float32) for shape in network.shapes[2:]]
        outputs = network(features, context, *state)
        if closed:
            self._cache[span, until] = outputs
        return outputs


def closing_time(span: Span) -> float:
    """Notes after this are the next beat's, played a little early."""
    return span.start + CLOSE * span.period
