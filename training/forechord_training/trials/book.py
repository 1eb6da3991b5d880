"""The song book's follower."""

from collections.abc import Iterator, Sequence

import numpy as np

from forechord.engine import events
from forechord.engine.book.book import Book
from forechord.report.tables import table
from forechord.theory.alphabet import TRANSPOSED
from forechord.theory.score import Chart
from forechord_training.corpora.splits import title_key
from forechord_training.corpora.tune import Tune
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

_OTHERS = 1400
_HANDOVER = 32  # beats


def book_of(tunes: Sequence[Tune]) -> Book:
    def bars(tune: Tune) -> list[list[int]]:
        return [
            bar.tolist()
            for bar in np.split(tune.labels, np.flatnonzero(tune.positions[1:] == 1) + 1)
        ]

    return Book([Chart(tune.title, bars(tune)) for tune in tunes])


def _beats_to_name(outputs: Sequence[events.Output], title: str) -> float:
    beats = 0
    for output in outputs:
        beats += isinstance(output, events.Heard)
        if (
            isinstance(output, events.Match)
            and title_key(output.title) == title_key(title)
            and output.is_named
        ):
            return beats
    return np.inf


def _is_misnamed(beats: Sequence[events.Settled], title: str) -> bool:
    return any(beat.tune and title_key(beat.tune) != title_key(title) for beat in beats)


def book(trial: Trial) -> Iterator[str]:
    rng, tunes = np.random.default_rng(trial.seed), trial.jazz()
    others = [tune for tune in trial.repertoire.split().train if tune.corpus == "realbook"][
        :_OTHERS
    ]
    bunks = [tune for tune in trial.repertoire.tunes if tune.corpus == "bunks-jazz"]
    titles = {title_key(tune.title) for tune in bunks}
    moved = [relabelled(tune, TRANSPOSED[rng.integers(12), tune.labels]) for tune in tunes]
    shared = [tune for tune in moved if title_key(tune.title) in titles]
    slipped = [(tune, relabelled(tune, with_slips(tune.labels, 0.1, rng, 0)), 0) for tune in moved]
    halves = [tune.excerpt(len(tune) // 8 * 4, len(tune)) for tune in moved]
    holding, lacking, other_edition = book_of(others + tunes), book_of(others), book_of(bunks)
    rows = []
    for name, songs, plays in (
        ("As written", holding, [(tune, tune, 0) for tune in moved]),
        ("A tenth of the chords wrong", holding, slipped),
        ("Begun halfway through", holding, [(tune, tune, 0) for tune in halves]),
        (
            "Straight after another tune",
            holding,
            [(joined(a, b), joined(a, b), len(a)) for a, b in zip(halves[1:], moved)],
        ),
        ("Not in the book", lacking, [(tune, tune, 0) for tune in moved]),
        ("Realbook's version, Bunks's book", other_edition, [(tune, tune, 0) for tune in shared]),
        (
            "The same, second chorus",
            other_edition,
            [(joined(t, t), joined(t, t), len(t)) for t in shared],
        ),
    ):
        helped, alone, waits, misnamed = Scores(), Scores(), [], 0
        for meant, played, first in plays:
            outputs = play(trial.parts._replace(book=songs), as_symbols(played))
            helped.add(outputs, meant.labels, first)
            alone.add(play(trial.parts, as_symbols(played)), meant.labels, first)
            waits.append(_beats_to_name(outputs, meant.title) - first)
            # The tune before keeps its name for a while, which is slow but not wrong.
            beats = only(events.Settled, outputs)[first + _HANDOVER * (first > 0) :]
            misnamed += _is_misnamed(beats, meant.title)
        named = [wait for wait in waits if wait < np.inf]
        wait = f"{np.median(named):.0f}" if named and np.median(named) > 0 else "-"
        rows.append(
            (
                name,
                len(plays),
                helped["forecast"],
                alone["forecast"],
                "-" if songs is lacking else f"{100 * len(named) / max(len(plays), 1):.0f}",
                wait,
                f"{100 * misnamed / max(len(plays), 1):.0f}",
            )
        )
    header = (
        "Playing",
        "Tunes",
        "With the book, %",
        "Without, %",
        "Named, %",
        "Median beats, if named",
        "Ever misnamed, %",
    )
    yield table(
        f"In random keys; {len(holding.titles):,} tunes in the book, {len(bunks):,} in Bunks's",
        header,
        rows,
    )
