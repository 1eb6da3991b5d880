import pytest

from forechord.engine.events import (
    SILENCE,
    UNKNOWN,
    Beat,
    Button,
    ChordChange,
    Forecast,
    Heard,
    Hold,
    Status,
)
from forechord.theory.alphabet import HARTE
from support import Rig, labels, leading

CHORDS = labels("C C F F G7 G7 Am Am Dm G7 C C")
TEMPI = [40, 72, 120, 200, 320]


@pytest.mark.parametrize("bpm", TEMPI)
@pytest.mark.parametrize("offset", [-0.5, -0.33, -0.01, 0.01, 0.3])
def test_early_and_pushed_chords_land_on_their_beat(bpm, offset):
    rig = Rig(period=60 / bpm)
    for label in CHORDS:
        first, second = (ChordChange(label), Beat()) if offset < 0 else (Beat(), ChordChange(label))
        rig.send(first, 1 - abs(offset))
        rig.send(second, abs(offset))
    assert rig.history() == [HARTE[label] for label in CHORDS]


@pytest.mark.parametrize("chord_first", [True, False])
def test_a_script_with_no_timing_gets_the_same_history(chord_first):
    rig = Rig(period=1e-4)
    for label in CHORDS:
        for event in [ChordChange(label), Beat()][:: 1 if chord_first else -1]:
            rig.send(event, 1)
    assert rig.history() == [HARTE[label] for label in CHORDS]


def test_a_late_chord_is_revised_to_what_it_would_have_been():
    late, prompt = Rig(), Rig()
    for rig, label in ((late, None), (prompt, CHORDS[4])):
        rig.send(Beat(1, CHORDS[0]))
        rig.send(Beat(2, label), 1)
    late.send(ChordChange(CHORDS[4]), 0.1)
    assert leading(late.last(Forecast), 2) == (1, 1)
    assert late.last(Forecast).confidence == prompt.last(Forecast).confidence


def test_a_chord_with_its_beat_does_not_depend_on_timing():
    rigs = [Rig(period=period) for period in (1e-5, 0.4, 30)]
    for rig in rigs:
        rig.play([(label, 0, 4) for label in CHORDS])
    assert len({tuple(leading(f, 4) for f in rig.all(Forecast)) for rig in rigs}) == 1


def test_a_chord_before_any_beat_is_answered():
    rig = Rig()
    rig.send(ChordChange(CHORDS[0]))
    assert rig.last(Forecast).beat == -1 and rig.last(Forecast).labels[0] == CHORDS[0]
    assert "no clock has come" in rig.last(Status).detail


def test_silence_a_held_chord_no_chord_and_an_unknown_chord_differ():
    heard = []
    for label in (SILENCE, None, 0, UNKNOWN):
        rig = Rig()
        rig.play([(labels("Dm7")[0], position, 4) for position in (1, 2, 3, 4)])
        guess = HARTE[rig.last(Forecast).chances[0].argmax()]
        rig.send(Beat(1, label))
        heard.append((HARTE[rig.last(Heard).label], rig.last(Heard).source))
    assert heard == [
        ("D:min7", "silence"),
        ("D:min7", "symbol"),
        ("N", "symbol"),
        (guess, "unknown"),
    ]


def test_a_count_in_and_a_hold_leave_the_tune_as_it_was():
    plain, paused = Rig(), Rig()
    beats = [(label, at % 4 + 1, 4) for at, label in enumerate(CHORDS)]
    plain.play(beats)
    paused.play([(None, at, 4) for at in (1, 2, 3, 4)] + beats[:8])
    paused.send(Hold(True))
    paused.play([(None, at, 4) for at in (1, 2, 3, 4)])
    assert paused.last(Forecast).labels == (CHORDS[7],) * 8
    paused.send(Hold(False))
    paused.play(beats[8:])
    assert paused.last(Forecast).confidence == plain.last(Forecast).confidence


@pytest.mark.parametrize(("when", "positions"), [(0.1, [1, 2]), (0.9, [2, 1])])
def test_beat_one_is_the_nearest_beat(when, positions):
    rig = Rig()
    rig.send(Beat())
    rig.send(Beat(), 1)
    rig.send(Button("downbeat"), when)
    now = rig.last(Heard).position
    rig.send(Beat(), 1 - when)
    assert [now, rig.last(Heard).position] == positions
