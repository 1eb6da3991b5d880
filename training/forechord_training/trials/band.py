"""The band, beside real bassists and drummers, and behind a beginner."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from forechord.engine import events
from forechord.engine.band import styles
from forechord.engine.settings import Settings
from forechord.errors import ForechordError
from forechord.formats.midi import read_midi
from forechord.offline import Timed
from forechord.report.own_notes import OwnNote, OwnNotes
from forechord.report.tables import table
from forechord.theory.alphabet import N, chord_of
from forechord.theory.voicings import close_voicing
from forechord_training.corpora.chords import corpus_files
from forechord_training.corpora.jazz_piano import ireal_charts, is_bass
from forechord_training.corpora.timed import grooves
from forechord_training.corpora.tune import Tune
from forechord_training.trials.book import book_of
from forechord_training.trials.playing import PERIOD, Trial, clock, play

_TUNES = 40
_ON_THE_BEAT = 0.2  # beats
_WALKS = 0.75  # notes on each beat
_TEMPOS = ((80, 140), (140, 220), (220, 320))
_KIT = {
    "Ride": (styles.RIDE, 53, 59),
    "Hi-hat foot": (styles.FOOT,),
    "Snare": (styles.SNARE, 40),
    "Kick": (styles.KICK,),
}
_FEWEST = 20  # strokes, for a take to count
_UNSTEADY, _ROLL = 0.03, 0.004  # seconds: of a beginner's chord, and between its notes
_WRONG_FOR = 0.03  # seconds
_AT_THE_CHANGE = 0.15  # seconds; later notes may be leading to the next chord
Rows = np.ndarray  # [note, its beat, pitch and velocity]


def band(trial: Trial) -> Iterator[str]:
    charts = trial.some([tune for tune in ireal_charts(trial.data) if set(tune.metres) == {4}])
    tempos = np.linspace(_TEMPOS[0][0] + 10, _TEMPOS[-1][1] - 30, min(len(charts), _TUNES))
    takes = [(tempo, _played_along(trial, tune, tempo)) for tune, tempo in zip(charts, tempos)]
    header: tuple[str, ...] = (
        "",
        "Repeats, %",
        "Steps",
        "Thirds",
        "Leaps",
        "Mean interval",
        "Lowest",
        "Median",
    )
    rows = [
        ("`jazz-piano`", *_walking(list(_real_basses(trial)))),
        ("The band", *_walking([parts["bass"] for _, parts in takes])),
    ]
    yield table("Walking bass, on the beats", (*header, "Highest"), rows)
    kits: dict[str, list[tuple[float, np.ndarray]]] = {
        "`groove`": list(_real_drums(trial)),
        "The band": [(tempo, parts["drums"]) for tempo, parts in takes],
    }
    header = ("", *(f"Swing at {low} to {high} BPM, %" for low, high in _TEMPOS), *_KIT)
    yield table("Jazz drums", header, [(name, *_drumming(kit)) for name, kit in kits.items()])
    header = (
        "Style",
        "Changes",
        "Bass plays, %",
        "Wrong at first, %",
        "After 30 ms",
        "Slowest, ms",
    )
    tunes = trial.jazz()[:_TUNES]
    rows = [(style, *_behind_a_beginner(trial, tunes, style)) for style in styles.STYLES]
    yield table("A beginner's block chords, first time through", header, rows)


def _own_notes(outputs: Sequence[events.Output]) -> list[OwnNote]:
    notes: list[OwnNote] = []
    own = OwnNotes(notes.append)
    for output in outputs:
        if isinstance(output, events.NoteOut | events.Settled):
            own.add(output)
    own.finish()
    return notes


def _played_along(trial: Trial, tune: Tune, tempo: float) -> dict[str, Rows]:
    period, parts = 60 / tempo, trial.parts._replace(book=book_of([tune]))
    opening: list[Timed] = [(0, events.Cue(tune.title)), (0, events.Tempo(tempo))]
    beats = clock(tune, (period * np.arange(len(tune))).tolist())
    notes = _own_notes(play(parts, opening, beats, settings=Settings().with_band("swing")))
    starts = [note.start for note in notes]
    return {
        part: np.array([(x.time / period, x.pitch, x.velocity) for x in starts if x.part == part])
        for part in ("bass", "drums")
    }


def _real_basses(trial: Trial) -> Iterator[Rows]:
    for path in corpus_files(trial.data, "jazz-piano", "*.[mM][iI][dD]"):
        with suppress(ForechordError):
            for part in filter(is_bass, read_midi(path).parts):
                rows = np.array(sorted((note.start, note.pitch, 0) for note in part.notes))
                on_beats = _on_the_beats(rows)
                walks = len(on_beats) > _WALKS * np.ptp(rows[:, 0])
                if walks and len(on_beats) > len(rows) / 2:
                    yield rows


def _on_the_beats(rows: Rows) -> Rows:
    return rows[np.abs(rows[:, 0] - rows[:, 0].round()) < _ON_THE_BEAT]


def _walking(lines: Sequence[Rows]) -> list[float | int]:
    """The lowest and the highest leave out one note in fifty at each end."""
    pitches = [_on_the_beats(line)[:, 1] for line in lines]
    gaps = np.abs(np.concatenate([np.diff(line) for line in pitches]))
    shares = 100 * np.histogram(gaps, (0, 1, 3, 5, 128))[0] / len(gaps)
    spread = np.percentile(np.concatenate(pitches), (2, 50, 98))
    return [*shares.tolist(), float(gaps.mean()), *map(round, spread)]


def _real_drums(trial: Trial) -> Iterator[tuple[float, Rows]]:
    for playing, style, _ in grooves(trial.data):
        if style.startswith("jazz") and "fusion" not in style and "funk" not in style:
            columns = (playing.notes[name] for name in playing.notes.dtype.names or ())
            start, _, pitch, velocity, _ = columns
            yield 60 / playing.periods[0], np.stack([start, pitch, velocity], 1)


def _drumming(takes: Sequence[tuple[float, Rows]]) -> list[float | str]:
    """Each drum's velocity is the mean of the takes' means, and of their deviations."""
    figures: list[float | str] = []
    for low, high in _TEMPOS:
        swings = [_swing(rows) for tempo, rows in takes if low <= tempo < high]
        figures.append(100 * float(np.nanmedian(swings)) if swings else np.nan)
    for pitches in _KIT.values():
        strokes = (rows[np.isin(rows[:, 1], pitches), 2] for _, rows in takes)
        mean, spread = np.mean([(x.mean(), x.std()) for x in strokes if len(x) > _FEWEST], 0)
        figures.append(f"{mean:.0f} ± {spread:.0f}")
    return figures


def _swing(rows: Rows) -> float:
    """How far through the beat the ride's skip note comes, from the ride's own beat."""
    phases = (rows[np.isin(rows[:, 1], _KIT["Ride"]), 0] + 0.13) % 1 - 0.13
    on, off = phases[phases < 0.15], phases[(phases > 0.45) & (phases < 0.85)]
    return float(np.median(off) - np.median(on)) if min(len(on), len(off)) > _FEWEST else np.nan


def _behind_a_beginner(trial: Trial, tunes: Sequence[Tune], style: str) -> tuple[float, ...]:
    """A note is wrong if it sounds on a change and is not in the new chord. Times are from the
    chord's last key, or from the beat if that is later."""
    rng, lasted, has_bass = np.random.default_rng(trial.seed), [], []
    for tune in tunes:
        inputs, chords = _block_chords(tune, rng)
        outputs = play(trial.parts, inputs, clock(tune), settings=Settings().with_band(style))
        notes = [note for note in _own_notes(outputs) if note.start.part != "drums"]
        for time, label in chords:
            until = time + _AT_THE_CHANGE
            sounding = [note for note in notes if note.start.time <= until and note.end > time]
            has_bass.append(any(note.start.part == "bass" for note in sounding))
            wrong = (x for x in sounding if x.start.pitch % 12 not in chord_of(label).pitch_classes)
            lasted.append(max((note.end - time for note in wrong), default=0))
    times = np.array(lasted)
    return (
        len(times),
        100 * float(np.mean(has_bass)),
        100 * (times > 0).mean(),
        100 * (times > _WRONG_FOR).mean(),
        1000 * times.max(),
    )


def _block_chords(
    tune: Tune, rng: np.random.Generator
) -> tuple[list[Timed], list[tuple[float, int]]]:
    """On each change and each downbeat; and the time and the chord of each change."""
    inputs: list[Timed] = []
    changed = np.diff(tune.labels, prepend=N) != 0
    starts, chords = np.flatnonzero(changed | (tune.positions == 1)).tolist(), []
    for beat, following in zip(starts, [*starts[1:], len(tune)]):
        label, time = int(tune.labels[beat]), beat * PERIOD + rng.normal(0, _UNSTEADY)
        for pitch in close_voicing(label):
            time += _ROLL
            inputs.append((time, events.KeyNote(pitch, 80)))
            inputs.append(((following - 0.25) * PERIOD, events.KeyNote(pitch, 0)))
        if changed[beat] and label != N:
            chords.append((max(time, beat * PERIOD), label))
    return inputs, chords
