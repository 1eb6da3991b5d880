"""Reads chords from a keyboard, with a network and one rule: a plain chord is what it is.

The rule holds for as long as the player's chords are plain. Once there are voicings or lines among
them, four plain notes may be the top of another chord, and the network decides.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf

import numpy as np

from forechord.engine.events import HeardFrom
from forechord.engine.evidence import Evidence, certainly
from forechord.engine.forecasters import Network
from forechord.engine.listening.beat_notes import (
    COLUMNS,
    HINDSIGHT,
    PUSHED,
    beat_context,
    beat_table,
)
from forechord.engine.listening.listener import GAP, LASTS, Glimpse, Opinion
from forechord.engine.listening.plain import CHORD, ROLL, in_chord, last_chord, plain_names
from forechord.engine.notes import KEY_PARTS, Part, PlayedNote
from forechord.theory.alphabet import QUALITY, QUALITY_NAMES, ROOT
from forechord.theory.families import FAMILY

_COLOURING, _CLEARING = 0.1, 0.04  # for each beat with new notes: plain chords come by chance too
_COLOURFUL = 0.15  # one fumbled chord does not pass this, and two voicings do
_TOO_LOW_TO_BE_ROOTLESS = 48
_AS_PLAYED = 0.2  # on the chance that F A C E is only Fmaj7, from a player of voicings
_SURE = 0.8  # the network's chance at which a held chord outranks the form
_PLAUSIBLE = 0.25  # its chance for the root and third of a plain chord among voicings


@dataclass(frozen=True, slots=True)
class KeysListener:
    network: Callable[[], Network]  # loads at the first call
    rootless: bool  # the player has said that no chord is plain
    state: Sequence[np.ndarray] = ()
    silent: int = LASTS  # beats
    colour: float = 0.0  # how often of late the notes were not plain chords
    last_struck: float = -inf  # the last note of the last beat's chord
    last_name: int | None = None
    suspects: tuple[int | None, ...] = (None,) * HINDSIGHT  # for each of the last beats

    @property
    def active(self) -> bool:
        return self.silent < LASTS

    def listen(self, glimpse: Glimpse) -> tuple[Opinion | None, "KeysListener"]:
        span = glimpse.span
        notes = [note for note in glimpse.notes if note.part in KEY_PARTS]
        pushed = span.start + PUSHED * span.period
        own = [note for note in notes if note.onset >= pushed or note.ended > span.start]
        silent = 0 if own else self.silent + 1
        if silent >= LASTS:
            return None, replace(self, silent=LASTS)
        evidence, state = self._heard(own, glimpse, _is_bare(notes))
        suspects = (*self.suspects[1:], None)
        if silent > GAP:
            return None, replace(self, state=state, silent=silent, suspects=suspects)

        chord = last_chord(notes, glimpse.cutoff)
        struck = chord[-1].onset if chord else self.last_struck
        names = plain_names(notes, glimpse.cutoff, span.period)
        name = max(names, key=evidence.chances.item, default=None)
        colour, is_new = self.colour, struck > self.last_struck
        if is_new:
            plain = name is not None and _all_plain(notes, self.last_struck, struck, span.period)
            colour += -_CLEARING * colour if plain else _COLOURING * (1 - colour)
        elif self.last_name in names or not chord:
            name = self.last_name
        down = len(chord) >= CHORD and all(note.lifted > glimpse.cutoff for note in chord)
        colourful = self.rootless or colour >= _COLOURFUL
        suspect = name if colourful and _may_be_rootless(chord, notes, name) else None
        evidence, suspects = _doubting(evidence, self.suspects, suspect), (*suspects[:-1], suspect)
        sure = colourful and evidence.chances[evidence.label] > _SURE
        stands = down and not is_new and not sure
        opinion = Opinion(HeardFrom.KEYS, evidence, unchanged=stands, resting=not own)
        if name is not None and not colourful:
            opinion = replace(opinion, evidence=certainly(name), name=name, held=down)
        elif down and _alone(chord, own) and (clear := _clearly(chord, notes, name, evidence)):
            opinion = replace(opinion, name=clear, held=True)
        return opinion, KeysListener(
            self.network, self.rootless, state, silent, colour, struck, name, suspects
        )

    def _heard(
        self, notes: Sequence[PlayedNote], glimpse: Glimpse, bare: bool
    ) -> tuple[Evidence, Sequence[np.ndarray]]:
        network, span = self.network(), glimpse.span
        rows = [
            (n.pitch, n.velocity, n.part is Part.BASS, n.onset, n.lifted, n.ended) for n in notes
        ]
        table = beat_table(np.array(rows).reshape(-1, len(COLUMNS)), span.start, span.period)
        phase = (glimpse.until - span.start) / span.period
        context = beat_context(phase, span.period, span.position, span.metre)
        state = self.state or [np.zeros(shape, np.float32) for shape in network.shapes[2:]]
        chords, *state = network(table, context, *state)
        now, hindsight, guesses = chords[HINDSIGHT], chords[:HINDSIGHT], chords[HINDSIGHT + 1 :]
        return Evidence(now, int(now.argmax()), False, hindsight, guesses, bare), state


def _all_plain(notes: Sequence[PlayedNote], after: float, before: float, period: float) -> bool:
    """Whether each strike between two chords was plain too, as no arpeggio or line is."""
    onsets = [note.onset for note in notes if after < note.onset <= before]
    strikes = (onset for onset, following in pairwise(onsets) if following - onset > ROLL)
    return all(plain_names(notes, strike, period) for strike in strikes)


def _may_be_rootless(
    chord: Sequence[PlayedNote], notes: Sequence[PlayedNote], name: int | None
) -> bool:
    """Four plain notes on their root, with no bass near, are also the top of a ninth chord."""
    if (
        name is None
        or len(chord) != CHORD + 1
        or QUALITY_NAMES[QUALITY[name]] not in ("maj7", "min7")
    ):
        return False
    no_bass = all(note.pitch > _TOO_LOW_TO_BE_ROOTLESS for note in notes)
    return no_bass and ROOT[name] == min(note.pitch for note in chord) % 12


def _doubting(evidence: Evidence, earlier: Sequence[int | None], now: int | None) -> Evidence:
    """With less chance for each beat's suspect name."""
    suspects = [(row, name) for row, name in enumerate((*earlier, now)) if name is not None]
    if not suspects or evidence.hindsight is None:
        return evidence
    rows = np.vstack([evidence.hindsight, evidence.chances])
    for cell in suspects:
        rows[cell] *= _AS_PLAYED
    rows /= rows.sum(1, keepdims=True)
    return replace(evidence, chances=rows[-1], label=int(rows[-1].argmax()), hindsight=rows[:-1])


def _is_bare(notes: Sequence[PlayedNote]) -> bool:
    """Whether they are one line: none is low, and no two were struck and held together."""
    together = (
        second.onset - first.onset < ROLL and first.lifted - second.onset > ROLL / 2
        for first, second in pairwise(notes)
    )
    return all(note.pitch > _TOO_LOW_TO_BE_ROOTLESS for note in notes) and not any(together)


def _alone(chord: Sequence[PlayedNote], own: Sequence[PlayedNote]) -> bool:
    """Whether the chord was struck at once, with no line or bass moving against it."""
    first, last = chord[0].onset, chord[-1].onset
    others = (note for note in own if note.part is Part.BASS or note.onset > last)
    return last - first < ROLL and not any(others)


def _clearly(
    chord: Sequence[PlayedNote], notes: Sequence[PlayedNote], plain: int | None, evidence: Evidence
) -> int | None:
    """The name of a held chord that leaves no doubt, even among rootless voicings."""
    lowest = min(note.pitch for note in chord)
    if plain is not None and ROOT[plain] == lowest % 12:
        plausible = evidence.chances[FAMILY[plain] == FAMILY].sum() > _PLAUSIBLE
        if lowest > _TOO_LOW_TO_BE_ROOTLESS:
            if plausible and len(chord) == CHORD:
                return plain
        elif plausible or not _has_bass_line(notes):
            return plain
    return evidence.label if evidence.chances[evidence.label] > _SURE else None


def _has_bass_line(notes: Sequence[PlayedNote]) -> bool:
    """Then a low note may be passing under the chord: D under F A B is the fifth of G9."""
    low = (note for note in notes if note.pitch <= _TOO_LOW_TO_BE_ROOTLESS)
    return any(not in_chord(note, notes) for note in low)
