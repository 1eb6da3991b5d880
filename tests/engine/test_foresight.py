"""The notes that a page is told of ahead of time, and the rest of what it may ask."""

import pytest

from forechord.engine import events
from forechord.engine.book.book import Book
from forechord.engine.events import Button, NoteOut
from support import KETTLE, TRAM, Rig


def banded(**settings):
    return Rig(book=Book([TRAM]), players=("band",), band="swing", **settings)


@pytest.mark.parametrize("practise", [(), (("key-step", 5, 0), ("loop", 1, 2))])
def test_a_cued_tune_is_played_as_foreseen_even_after_a_restart(practise):
    rig = banded(cue=TRAM.title, practise=practise)
    for _ in range(2):
        rig.send(Button.START)
        for _ in range(22):
            beat = rig.engine.view.next_pulse_at
            rig.send(events.Wake(), (beat - 0.1 - rig.time) / rig.period)
            ahead, before = rig.engine.view.notes_ahead(), len(rig.outputs)
            rig.wait(0.95)
            sent = [x for x in rig.outputs[before:] if isinstance(x, NoteOut) and x.velocity]
            played = {(x.part, x.pitch, round(x.time, 4)) for x in sent if x.time >= beat}
            due = [x for x in ahead if beat <= x.start <= rig.time]
            assert played and {(x.part, x.pitch, round(x.start, 4)) for x in due} == played
        rig.send(Button.STOP)
        assert not rig.engine.view.notes_ahead()


def test_asking_changes_nothing():
    asked, left_alone, foreseen = banded(), banded(), []
    for beat, (label, position, _) in enumerate(KETTLE.beats * 3):
        for rig in (asked, left_alone):
            rig.send(events.Beat(position, label))
            rig.press(60 + beat % 12)
            rig.wait(0.7)
            if rig is asked:
                foreseen += rig.engine.view.notes_ahead()
                rig.engine.view.sheet()
            rig.lift(60 + beat % 12)
            rig.wait(0.3)
    assert foreseen and asked.outputs == left_alone.outputs


def test_beats_sent_by_hand_are_not_played_before_they_come():
    rig = banded()
    for gap in (1, 1.3, 0.8, 1.2, 0.9):
        rig.send(events.Beat(), gap)
    assert rig.engine.view.next_pulse_at is None
    for _ in range(5):
        rig.send(events.Beat(), 1)
    assert rig.engine.view.next_pulse_at == pytest.approx(rig.time + rig.period)


def test_a_chart_saved_while_playing_is_in_the_book_by_the_next_cue():
    rig = Rig()
    rig.send(events.Beat(1))
    rig.send(events.NewChart("Title: Fresh\n| Eb | Ab |"))
    rig.send(events.Jump(1))
    rig.send(events.Cue("fresh"))
    assert rig.engine.view.sheet().chart.title == "Fresh"
    assert len(rig.all(events.Problem)) == 1


@pytest.mark.parametrize(("name", "cause"), [("link", "start-up"), ("sundial", "the clocks are")])
def test_a_clock_that_cannot_be_chosen_leaves_the_beat_going(name, cause):
    rig = Rig(clock="internal", count_in=0)
    rig.send(events.ChooseClock(name))
    rig.wait(4)
    assert cause in rig.last(events.Problem).text and len(rig.beats()) == 4
