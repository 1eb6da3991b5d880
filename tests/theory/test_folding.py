import numpy as np
import pytest

from forechord.theory.alphabet import TRANSPOSED
from forechord.theory.folding import fold
from support import LANTERN, TRAM, labels


def folded(bars):
    chords, _, choruses = fold(np.eye(169)[np.array(bars)])
    return list(map(tuple, chords.tolist())), choruses


def test_slips_are_outvoted():
    played = list(TRAM.bars) * 3
    played[2] = played[21] = played[40] = tuple(labels("F#m F#m F#m F#m"))
    assert folded(played) == (TRAM.bars, 3)


def test_halves_that_end_differently_are_kept():
    assert folded(list(LANTERN.bars) * 4)[0] == LANTERN.bars


def test_an_intro_and_a_new_key_are_left_out():
    raised = [tuple(TRANSPOSED[1, list(bar)]) for bar in TRAM.bars]
    assert folded([tuple(labels("E E E E"))] * 2 + TRAM.bars * 2 + raised)[0] == TRAM.bars


def test_one_chorus_is_given_whole():
    assert folded(TRAM.bars) == (TRAM.bars, 1)


@pytest.mark.parametrize(
    "second",
    [TRAM.bars[:5] + TRAM.bars[6:], TRAM.bars[:6] + TRAM.bars[5:]],
    ids=["dropped", "extra"],
)
def test_a_lost_bar_does_not_spoil_the_vote(second):
    assert folded(TRAM.bars + second + TRAM.bars * 2)[0] == TRAM.bars


def test_doubtful_choruses_add_up_to_a_sure_one():
    rng, truth = np.random.default_rng(0), np.array(TRAM.bars * 4)
    # On a third of the beats, some wrong chord seems likelier than the right one.
    share = np.where(rng.random(truth.shape) < 0.33, 0.3, 0.8)[..., None]
    take = share * np.eye(169)[truth] + (1 - share) * np.eye(169)[rng.integers(169, size=(64, 4))]
    assert (take.argmax(-1) == truth).mean() < 0.75
    assert (fold(take).labels == TRAM.bars).mean() > 0.95
