"""The forecaster, given chord symbols, through the things that happen at a jam."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from forechord.engine import events
from forechord.report.tables import table
from forechord.theory.alphabet import TRANSPOSED
from forechord_training.corpora.tune import Tune
from forechord_training.measures import Means
from forechord_training.recall.performances import with_slips
from forechord_training.trials.playing import (
    Scores,
    Trial,
    as_symbols,
    joined,
    only,
    play,
    relabelled,
)

_LONGEST_FORM = 256
_SHORTEST_CHORUS, _ALIKE = 32, 0.9  # beats; and the share of them that a repeat keeps
_FIRST, _LATER = "First hearing", "Choruses two and three"


def first_chorus(tune: Tune) -> Tune:
    """Up to where the chart goes back to its top and plays all of that again, if it does."""
    labels = tune.labels
    for length in range(_SHORTEST_CHORUS, len(labels) // 2 + 1):
        if np.mean(labels[length:] == labels[:-length]) >= _ALIKE:
            return tune.excerpt(0, length)
    return tune


def _situations(tune: Tune, other: Tune, rng: Generator) -> Iterator[tuple[str, Tune, Tune, int]]:
    """A name, what was meant, what was played, and the first beat that is scored."""
    length, unplaced = len(tune), replace(tune, positions=0 * tune.positions)
    yield _FIRST, tune, tune, 0
    once = first_chorus(tune)
    yield "The same, less choruses that the chart writes out again", once, once, 0
    yield "The same, with no bar positions", tune, unplaced, 0
    late = unplaced.excerpt(1, length)
    yield "The same, and joined on beat two", late, late, 0
    medley = joined(other, tune)
    yield "A new tune with no reset", medley, medley, len(other)
    if not 32 <= length <= _LONGEST_FORM:
        return
    three = joined(tune, tune, tune)
    yield _LATER, three, three, length
    yield (
        "The same, a tenth of the chords wrong",
        three,
        relabelled(three, with_slips(three.labels, 0.1, rng, 0)),
        length,
    )
    cut = 4 * int(rng.integers(1, length // 4 - 1))
    for name, second in (
        ("a semitone up", relabelled(tune, TRANSPOSED[1, tune.labels])),
        ("with a bar dropped", joined(tune.excerpt(0, cut), tune.excerpt(cut + 4, length))),
        ("with an extra bar", joined(tune.excerpt(0, cut + 4), tune.excerpt(cut, length))),
    ):
        yield f"Chorus two {name}", joined(tune, second), joined(tune, second), length
    vamped = joined(*[tune.excerpt(length - 8, 8)] * 3, tune, tune)
    yield "Chorus two, after an opening vamp", vamped, vamped, 24 + length


def recall(trial: Trial) -> Iterator[str]:
    tunes, rng = trial.jazz(), np.random.default_rng(trial.seed)
    scores, found = defaultdict[str, Scores](Scores), Means()
    keys = {tune.title: tune.keys for tune in trial.repertoire.tunes if tune.corpus == "realbook"}
    for tune, other in zip(tunes, [*tunes[1:], tunes[0]]):
        last = None
        for name, meant, played, first in _situations(tune, other, rng):
            if played is not last:
                outputs, last = play(trial.parts, as_symbols(played)), played
            scores[name].add(outputs, meant.labels, first)
            if name == _FIRST and (heard := only(events.Key, outputs)) and tune.title in keys:
                found.add("key", np.array(100 * (heard[-1].key in keys[tune.title])))
            elif name == _LATER:
                form = [events.Form(0, 0), *only(events.Form, outputs)][-1]
                found.add(
                    "form", np.array(100 * bool(form.length and len(tune) % form.length == 0))
                )
    for corpus, name in (
        ("mcgill-billboard", "pop and rock (McGill)"),
        ("bunks-jazz", "metres other than four (Bunks)"),
    ):
        for tune in trial.unseen(trial.repertoire.split()._replace(train=[])):
            if tune.corpus == corpus and (corpus != "bunks-jazz" or tune.metres[0] != 4):
                scores[f"First hearing, {name}"].add(
                    play(trial.parts, as_symbols(tune)), tune.labels
                )
    rows = [(name, s["forecast"], f"{s.calibration.error:.3f}") for name, s in scores.items()]
    yield table(
        f"{len(tunes)} tunes, 169 chords", ("Playing", "Beats right, %", "Calibration error"), rows
    )
    fresh, results = scores[_FIRST], found.result()
    yield (
        f"Forecasts with a one-beat chord: {fresh['flickers']:.1f}%; the tunes themselves: "
        f"{fresh['real flickers']:.1f}%."
    )
    yield (
        f"Key as the chart gives it: {results.get('key', np.nan):.0f}%. Form found by chorus "
        f"three: {results.get('form', np.nan):.0f}%."
    )
