"""The harmonisers, offline and live, beside the chords that people wrote."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from forechord.assembly import load_melody
from forechord.engine import events
from forechord.formats.model import SHIPPED, Model
from forechord.formats.style import SHIPPED_STYLES, find_style
from forechord.harmoniser import cremo
from forechord.harmoniser.chain import build_chain
from forechord.harmoniser.cremo_features import Harmony
from forechord.harmoniser.default import Harmoniser
from forechord.harmoniser.melody_features import beat_notes
from forechord.harmoniser.slots import key_of_chords
from forechord.offline import Timed
from forechord.report.tables import table
from forechord.theory.alphabet import chroma, reduction
from forechord.theory.score import Note, Score
from forechord_training.corpora.lead_sheets import lead_sheets, tune_of
from forechord_training.keys.comping import UNSEEN, comp
from forechord_training.keys.take import steady_times
from forechord_training.measures import Means
from forechord_training.trials.keys import key_inputs
from forechord_training.trials.playing import (
    PERIOD,
    Scores,
    Trial,
    as_symbols,
    clock,
    joined,
    only,
    play,
)

MEASURES = (
    "Major/minor, %",
    "169 chords, %",
    "Notes in the chord, %",
    "Chords a tune",
    "Changes a bar",
)


def sung_beats(score: Score) -> np.ndarray:
    """Beats with a chord, in bars with melody: an instrumental break can't be harmonised."""
    notes = beat_notes(score.melody, sum(score.metres)).any((1, 2))
    bars = np.repeat(np.arange(len(score.metres)), score.metres)
    return (np.bincount(bars, notes) > 0)[bars] & (np.array(score.chart().labels) > 0)


def add_harmonisation(means: Means, score: Score, labels: np.ndarray) -> None:
    truth, sung = np.array(score.chart().labels), sung_beats(score)
    notes = beat_notes(score.melody, len(truth))[..., 0]
    major_minor, exact, in_chord, variety, changes = MEASURES
    means.add(major_minor, 100 * (reduction(25)[labels] == reduction(25)[truth])[sung])
    means.add(exact, 100 * (labels == truth)[sung])
    means.add(in_chord, np.array(100 * (notes * chroma()[labels]).sum() / notes.sum()))
    means.add(variety, np.array(len(set(labels[sung]))))
    means.add(
        changes,
        ((np.diff(labels, prepend=labels[0]) != 0) * np.repeat(score.metres, score.metres))[sung],
    )


def _offline(genre: str, scores: Sequence[Score]) -> Iterator[tuple]:
    style = find_style(genre)
    default = Harmoniser(build_chain(style), genre, Model(SHIPPED / "harmony.onnx", "harmony"))
    methods = defaultdict[str, Means](Means)
    for score in scores:
        truth = score.chart().labels
        paper = cremo.harmonise(score, style.cremo_counts(), cremo.Options(), True, 0)
        for name, labels in (
            ("human", truth),
            ("the paper's method", paper.score.chart().labels),
            ("default", default.harmonise(score)[0].score.chart().labels),
            ("tonic throughout", [1 + key_of_chords(truth)] * len(truth)),
        ):
            add_harmonisation(methods[name], score, np.array(labels))
    for name, means in methods.items():
        *most, changes = means.result().values()
        yield f"{genre.title()} ({len(scores)}), {name}", *most, f"{changes:.2f}"


def melody_inputs(notes: Sequence[Note], offset: int = 0) -> list[Timed]:
    rows = [(at, velocity, n.pitch) for n in notes for at, velocity in ((n.start, 80), (n.end, 0))]
    return [
        ((at + offset) * PERIOD, events.MelodyNote(pitch, velocity))
        for at, velocity, pitch in sorted(rows)
    ]


def live_scores(trial: Trial, genre: str, scores: Sequence[Score]) -> dict[str, Scores]:
    parts, rng = (
        trial.parts._replace(melody=cache(partial(load_melody, genre))),
        np.random.default_rng(trial.seed),
    )
    results = defaultdict[str, Scores](Scores)
    for score in scores:
        tune, line = tune_of(score), melody_inputs(score.melody)
        keys = key_inputs(
            comp(tune, UNSEEN, False, rng)._replace(times=steady_times(len(tune), 60 / PERIOD))
        )
        for name, streams in (
            ("melody", (line, clock(tune))),
            ("chords", (as_symbols(tune),)),
            ("chords and melody", (line, as_symbols(tune))),
            ("rootless keys", (keys,)),
            ("rootless keys and melody", (line, keys)),
        ):
            outputs = play(parts, *streams)
            results[name].add(outputs, tune.labels)
            read = np.array([beat.label for beat in only(events.Settled, outputs)])
            results[name].means.add(
                "major/minor",
                100 * (reduction(25)[read] == reduction(25)[tune.labels])[sung_beats(score)],
            )
        # The chords stop after one chorus, and the melody comes back in four bars further on.
        skip = sum(score.metres[:4])
        again = joined(tune, tune.excerpt(skip, len(tune)))
        beats = clock(again, labels=[*tune.labels.tolist(), *[events.SILENCE] * (len(tune) - skip)])
        reprise = melody_inputs(
            [note for note in score.melody if note.start >= skip], len(tune) - skip
        )
        results["chords stop, bars skipped"].add(play(parts, beats), again.labels, len(tune))
        results["the same, with melody"].add(
            play(parts, line, reprise, beats), again.labels, len(tune)
        )
    return results


def _vocabulary_figure(genres: Mapping[str, Sequence[Score]], path: Path) -> Iterator[str]:
    figure = Figure(figsize=(9, 5), layout="constrained")
    for row, (genre, scores) in zip(
        figure.subplots(2, 2, sharey=True, sharex=True), genres.items()
    ):
        chords = [
            Harmony.of(chord) for score in scores for _, chord in score.chords if chord.intervals
        ]
        kinds = Counter(c.above for c in chords), Counter(c.simplified().above for c in chords)
        for axes, counts, name in zip(row, kinds, ("as written", "simplified")):
            axes.bar(range(len(counts)), sorted(counts.values(), reverse=True), log=True, width=1)
            axes.set_title(f"{genre.title()}, {name}: {len(counts)} chord types")
        yield (
            f"{genre.title()}: {len(kinds[0])} chord types become {len(kinds[1])}, "
            f"{1 - len(kinds[1]) / len(kinds[0]):.0%} fewer."
        )
    figure.supxlabel("Chord types, commonest first")
    figure.supylabel("Occurrences")
    figure.savefig(path, dpi=80, metadata={"Software": None})


def melody(trial: Trial) -> Iterator[str]:
    sheets = lead_sheets(trial.data, trial.repertoire)
    tests = {genre: trial.unseen(sheets[genre]) for genre in SHIPPED_STYLES}
    yield table(
        "Whole melodies",
        ("Chords", *MEASURES),
        (row for item in tests.items() for row in _offline(*item)),
    )
    rows = [
        (
            f"{genre.title()}, {name}",
            s["reading"],
            "-" if np.isnan(s["major/minor"]) else s["major/minor"],
            s["forecast"],
            s["confidence"],
        )
        for genre, scores in tests.items()
        for name, s in live_scores(trial, genre, scores).items()
    ]
    yield table(
        "Live, %",
        ("Input", "Reading", "Major/minor, sung bars", "Forecast", "Mean confidence"),
        rows,
    )
    trial.out.mkdir(parents=True, exist_ok=True)
    everything = {
        genre: [score for part in sheets[genre] for score in part] for genre in SHIPPED_STYLES
    }
    yield from _vocabulary_figure(everything, trial.out / "vocabulary.png")
