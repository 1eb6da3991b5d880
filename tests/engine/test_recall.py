import numpy as np
import pytest

from forechord.engine.events import SILENCE, Beat, Form, Heard, Key
from forechord.engine.progression import playable
from forechord.theory.alphabet import LABELS, TRANSPOSED
from forechord.theory.bars import share_bar
from forechord.theory.spelling import key_name
from support import KETTLE, LANTERN, TRAM, Rig, labels


@pytest.mark.parametrize("metre", range(2, 8))
def test_it_learns_a_tune_in_any_metre(metre):
    tune = TRAM._replace(bars=[share_bar(bar, metre) for bar in TRAM.bars])
    rig = Rig()
    first, _, third = (rig.play(tune.beats) for _ in range(3))
    assert first < 0.7 and third > 0.97


@pytest.mark.parametrize(
    "second",
    [
        [(int(TRANSPOSED[1, label]), *place) for label, *place in TRAM.beats],
        TRAM.beats[:8] + TRAM.beats[12:],
        TRAM.beats[:12] + TRAM.beats[8:],
        TRAM.beats[:8]
        + [(labels("F#m")[0], *place) for _, *place in TRAM.beats[8:12]]
        + TRAM.beats[12:],
    ],
    ids=["new key", "dropped bar", "extra bar", "wrong chord"],
)
def test_it_finds_its_place_again(second):
    rig = Rig()
    rig.play(TRAM.beats * 2 + second[:24])
    assert rig.play(second[24:]) > 0.85


def test_a_new_tune_needs_no_reset():
    rig = Rig()
    rig.play(TRAM.beats * 3 + KETTLE.beats * 2)
    assert rig.play(KETTLE.beats) > 0.9


def test_it_reports_key_form_and_place():
    rig = Rig()
    rig.play(TRAM.beats * 2 + TRAM.beats[:5])
    assert key_name(rig.last(Key).key) == "F major"
    assert rig.last(Form) == Form(64, 5, 16, 2)


def test_laying_out_in_a_known_form_carries_on():
    rig = Rig()
    rig.play(TRAM.beats * 2 + [(SILENCE, *place) for _, *place in TRAM.beats])
    assert [heard.label for heard in rig.all(Heard)[-64:]] == TRAM.labels


@pytest.mark.parametrize(("tune", "skip"), [(TRAM, 1), (TRAM, 3), (LANTERN, 0), (LANTERN, 1)])
def test_the_bar_is_inferred(tune, skip):
    rig = Rig()
    for label in tune.labels[skip:]:
        rig.send(Beat(0, label), 1)
    assert [(h.position, h.metre) for h in rig.all(Heard)[-8:]] == [
        beat[1:] for beat in tune.beats[-8:]
    ]


def test_only_a_sure_one_beat_chord_is_kept():
    chances = np.zeros((8, LABELS))
    chances[:, 1] = 0.3
    chances[2, 5], chances[5, 7] = 0.4, 0.7
    assert playable(chances, 1) == (1, 1, 1, 1, 1, 7, 1, 1)
