"""Chords from a melody: whole, and live through the engine."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from forechord.engine import events
from forechord.offline import Timed
from forechord.report.tables import table
from forechord.theory.alphabet import reduction
from forechord.theory.score import Note, Score
from forechord_training.corpora.lead_sheets import Sheet, lead_sheets, tune_of
from forechord_training.corpora.splits import Split
from forechord_training.keys.comping import VALIDATION, comp
from forechord_training.keys.take import steady_times
from forechord_training.trials.harmonising import (
    MEASURES,
    sung_beats,
    vocabulary_figure,
    whole_melodies,
)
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

_GENRES = {
    "Traditional": "folk",
    "Nottingham": "folk",
    "Pop": "pop",
    "Jazz": "jazz",
    "Rock": "rock",
}
_MOST_LIVE = 60  # tunes of a kind, since each is played seven times


def kind_of(sheet: Sheet) -> str:
    """POP909's chords are a machine's, so it is no test."""
    if sheet.corpus in ("nottingham", "pop909"):
        return sheet.corpus.title()
    return "Traditional" if sheet.is_traditional else sheet.genre.title()


def melody_inputs(notes: Sequence[Note], offset: int = 0) -> list[Timed]:
    rows = [(at, velocity, n.pitch) for n in notes for at, velocity in ((n.start, 80), (n.end, 0))]
    return [
        ((at + offset) * PERIOD, events.MelodyNote(pitch, velocity))
        for at, velocity, pitch in sorted(rows)
    ]


def live_scores(trial: Trial, scores: Sequence[Score]) -> dict[str, Scores]:
    parts, rng = trial.parts, np.random.default_rng(trial.seed)
    results = defaultdict[str, Scores](Scores)
    for score in scores:
        tune, line = tune_of(score), melody_inputs(score.melody)
        keys = key_inputs(
            comp(tune, VALIDATION, False, rng)._replace(times=steady_times(len(tune), 60 / PERIOD))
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


def melody(trial: Trial) -> Iterator[str]:
    sheets = lead_sheets(trial.data, trial.repertoire)
    kinds = {
        kind: Split(*([x.score for x in part if kind_of(x) == kind] for part in sheets))
        for kind in _GENRES
    }
    tests = {kind: trial.unseen(split) for kind, split in kinds.items()}
    whole = (row for kind in tests for row in whole_melodies(kind, _GENRES[kind], tests[kind]))
    yield table("Whole melodies", ("Chords", *MEASURES), whole)
    rows = [
        (
            f"{kind}, {name}",
            s["reading"],
            "-" if np.isnan(s["major/minor"]) else s["major/minor"],
            s["forecast"],
            s["confidence"],
        )
        for kind in ("Jazz", "Rock")
        for name, s in live_scores(trial, tests[kind][:_MOST_LIVE]).items()
    ]
    yield table(
        "Live, %",
        ("Input", "Reading", "Major/minor, sung bars", "Forecast", "Mean confidence"),
        rows,
    )
    trial.out.mkdir(parents=True, exist_ok=True)
    everything = {kind: [x for part in kinds[kind] for x in part] for kind in ("Jazz", "Rock")}
    yield from vocabulary_figure(everything, trial.out / "vocabulary.png")
