import numpy as np
import pytest

from forechord.harmoniser import cremo
from forechord.harmoniser.cremo_features import THIRDLESS, Harmony, Melody, distance, simplify
from forechord.harmoniser.style import Style, count_tables
from forechord.theory.score import Note
from forechord.theory.spelling import jazz_symbol
from forechord.theory.symbols import parse_chord
from support import air


@pytest.mark.parametrize(
    ("written", "simplified"),
    [
        ({2, 4, 7, 10}, {4, 10}),
        ({2, 3, 7, 11}, {3, 11}),
        ({1, 4, 7, 10}, {1, 4, 10}),
        ({2, 5, 9, 10}, {2, 5, 10}),
        ({5, 7, 10}, {5, 10}),  # the tie rule
        ({5, 9, 10}, {5, 10}),
        ({3, 6, 9}, {3, 6}),  # Table III lists the diminished seventh, but equation 4 drops it
    ],
)
def test_the_papers_examples(written, simplified):
    assert simplify(frozenset(written)) == simplified


def test_the_slash_chord_example():
    harmony = Harmony.of(parse_chord("Cmaj7/D"))
    assert harmony == (2, {2, 5, 9, 10})
    assert jazz_symbol(harmony.simplified().chord()) == "C/D"
    # The paper prints 3 and 2 notes for {6, 10} and {2, 6, 9}; its own rule gives 4 and 3.
    assert [distance(harmony.above, known) for known in list(THIRDLESS)[:7]] == [
        1,
        6,
        5,
        4,
        2,
        3,
        5,
    ]


def test_the_nearest_neighbour_example():
    assert distance(frozenset({9, 2, 7}), frozenset({9, 7, 0, 5})) == 3


def test_quantising_and_the_window():
    melody = Melody(
        [Note(0, 0.5, 60), Note(0.5, 0.75, 74), Note(0.75, 1, 63), Note(1, 2, 64), Note(2, 4, 67)]
    )
    assert [melody.feature(0, beats, grid) for beats, grid in ((2, 4), (2, 8), (4, 8))] == [
        {0, 4},
        {0, 2, 4},
        {0, 2, 4, 7},
    ]


@pytest.mark.parametrize(("features", "third"), [(True, "G7"), (False, "G7(9)")])
def test_it_gives_back_the_chords_that_it_counted(features, third):
    symbols = ["C", "F", "G9", "C", "Am", "Dm", "G9", "C"] * 2
    score = air()._replace(
        chords=[(4 * bar, parse_chord(symbol)) for bar, symbol in enumerate(symbols)]
    )
    counts = Style({}, count_tables([score], [])).cremo_counts()
    result = cremo.harmonise(air(), counts, cremo.Options(chords_per_bar=1), features, seed=0)
    assert [jazz_symbol(bar[0]) for bar in result.bars] == [s.replace("G9", third) for s in symbols]


def test_a_move_to_a_chord_that_was_never_heard_is_ignored():
    score = air()._replace(chords=[(4 * bar, parse_chord("CFG"[bar % 3])) for bar in range(16)])
    counts = Style({}, count_tables([score], [])).cremo_counts()
    unheard = counts.emissions[:, 1].max() + 1
    stray = [[1, counts.transitions[0, 1], unheard, 100]]
    options = cremo.Options(chords_per_bar=1)
    plain, with_stray = (
        cremo.harmonise(air(), counts._replace(transitions=moves), options, True, seed=0).bars
        for moves in (counts.transitions, np.vstack([counts.transitions, stray]))
    )
    assert with_stray == plain
