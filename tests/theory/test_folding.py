from forechord.theory.alphabet import TRANSPOSED
from forechord.theory.folding import fold
from support import LANTERN, TRAM, labels


def test_slips_are_outvoted():
    played = list(TRAM.bars) * 3
    played[2] = played[21] = played[40] = tuple(labels("F#m F#m F#m F#m"))
    assert fold(played) == (TRAM.bars, 3)


def test_halves_that_end_differently_are_kept():
    assert fold(list(LANTERN.bars) * 4)[0] == LANTERN.bars


def test_an_intro_and_a_new_key_are_left_out():
    raised = [tuple(TRANSPOSED[1, list(bar)]) for bar in TRAM.bars]
    assert fold([tuple(labels("E E E E"))] * 2 + TRAM.bars * 2 + raised)[0] == TRAM.bars


def test_one_chorus_is_given_whole():
    assert fold(TRAM.bars) == (TRAM.bars, 1)
