"""The form, as the engine reports it while a tune goes round."""

import random

import pytest

from forechord.engine.events import Form, Settled
from forechord.formats.text_chart import parse_chart
from forechord.theory.alphabet import LABELS
from pianist import left_hand, perform, solo
from support import KETTLE, TRAM, Rig

A = "| Fmaj7 | D7 | Gm7 | C7 | Am7 | Abdim7 | Gm7 C7 | F6 "
BRIDGE = "| Bbm7 | Eb7 | Abmaj7 | Dbmaj7 | Bm7 | E7 | Amaj7 | C7 "
AABA = parse_chart(f"{A}{A}{BRIDGE}{A}|")
INTRO = parse_chart("| Emaj7 | Bm7 | Ebm7 | Ab7 |")


def forms(rig):
    rig.engine.finish()
    return [beat.form for beat in rig.all(Settled)]


@pytest.mark.parametrize("typed", [True, False])
def test_three_sections_of_four_are_never_taken_for_the_form(typed):
    rig, beats, chords = Rig(), AABA.beats * 3, AABA.labels * 3
    rig.play(beats) if typed else perform(rig, beats, left_hand(chords, gaps=0.3), solo(chords))
    found = forms(rig)
    assert set(found) == {0, 128} and set(found[128 + 64 :]) == {128}


@pytest.mark.parametrize("seed", range(4))
def test_wrong_chords_do_not_lose_the_form_or_its_top(seed):
    rng, beats = random.Random(seed), AABA.beats * 3
    for bar in rng.sample(range(96), 8):
        wrong = rng.randrange(1, LABELS)
        beats[4 * bar : 4 * bar + 4] = [(wrong, position, 4) for position in (1, 2, 3, 4)]
    rig = Rig()
    rig.play(beats + AABA.beats[:1])
    assert rig.last(Form) == Form(128, 1, 32, 1)
    assert set(forms(rig)[256:]) == {128}


def test_the_top_is_after_the_intro():
    rig = Rig()
    rig.play(INTRO.beats + TRAM.beats * 3 + TRAM.beats[:1])
    assert rig.last(Form) == Form(64, 1, 16, 1)


def test_a_new_tune_gets_its_own_form():
    rig = Rig()
    rig.play(AABA.beats * 2 + KETTLE.beats * 4 + KETTLE.beats[:1])
    assert rig.last(Form) == Form(48, 1, 12, 1)


def test_the_same_bars_in_no_order_have_no_form():
    rng, rig = random.Random(0), Rig()
    for bar in rng.choices(range(32), k=120):
        rig.play(AABA.beats[4 * bar : 4 * bar + 4])
    assert set(forms(rig)) == {0}
