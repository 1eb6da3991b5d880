"""The log of played notes."""

from math import inf

import pytest

from forechord.engine.events import Beat, Button, Device, DrumHit, KeyNote, MelodyNote, Settled
from forechord.engine.notes import NoteLog, Part, PlayedNote
from support import Rig

KEYS = Part.KEYS


def test_a_settled_beat_has_its_notes_as_they_were_at_its_end():
    rig = Rig(period=1)
    rig.send(Beat())
    rig.send(KeyNote(36, 70, True, "Bass"), 0.125)
    rig.send(DrumHit(42, 50, "Pads"), 0.125)
    rig.send(MelodyNote(72, 90, "Horn"))
    rig.send(MelodyNote(72, 0, "Horn"), 0.125)
    rig.send(Beat(), 0.125)
    rig.send(KeyNote(36, 0, True, "Bass"), 0.25)
    rig.send(Beat(), 0.25)
    first, second = rig.all(Settled)
    assert first.notes == (
        PlayedNote(36, 70, Part.BASS, "Bass", 100.125, inf, inf),
        PlayedNote(42, 50, Part.DRUMS, "Pads", 100.25, 100.25, 100.25),
        PlayedNote(72, 90, Part.MELODY, "Horn", 100.25, 100.375, 100.375),
    )
    assert second.notes == (PlayedNote(36, 70, Part.BASS, "Bass", 100.125, 100.75, 100.75),)


@pytest.mark.parametrize(("pedal", "rings"), [("Piano", ["Piano"]), ("Pedal", ["Piano", "Organ"])])
def test_a_pedal_holds_its_own_keyboard_or_with_none_every_keyboard(pedal, rings):
    log = NoteLog()
    log.pedal(True, pedal, 0)
    for source in ("Piano", "Organ"):
        log.strike(60, 80, KEYS, source, 1)
    for source in ("Piano", "Organ"):
        log.lift(60, KEYS, source, 2)
    assert [note.source for note in log.sounding] == rings
    assert {(note.lifted, note.ended) for note in log.pedal(False, pedal, 3)} == {(2, 3)}
    assert not log.sounding


def test_unplugging_ends_only_that_devices_notes():
    rig = Rig()
    rig.send(Beat())
    rig.send(KeyNote(60, 80, source="Piano"))
    rig.send(KeyNote(36, 80, source="Organ"))
    rig.send(Device("Piano", False), 0.5)
    rig.engine.finish()
    assert [note.ended for note in rig.last(Settled).notes] == [rig.time, inf]


@pytest.mark.parametrize("lifted", [True, False])
def test_the_log_is_bounded_and_keeps_a_held_note_longest(lifted):
    log = NoteLog()
    log.strike(0, 80, KEYS, "Pad", 0)
    for time in range(1, 3000):
        log.strike(60, 80, KEYS, str(time), time)
        if lifted:
            log.lift(60, KEYS, str(time), time)
    assert len(list(log)) <= 512 and (log.sounding[0].source == "Pad") == lifted


def vamp(rig, bars):
    """C and F in turn, a bar each. Returns how the last two were heard."""
    for bar in range(bars):
        chord = (53, 57, 60) if bar % 2 else (48, 52, 55)
        rig.press(*chord)
        for _ in range(4):
            rig.send(Beat())
            rig.wait(0.95)
        rig.lift(*chord)
        rig.wait(0.05)
    return rig.history()[-5::4]


@pytest.mark.parametrize(
    ("then", "beats", "bars"),
    [(Button.RESET, 1, 2), (Button.PING, 1200, 2), (Button.PING, 0, 10)],
    ids=["a reset", "ten minutes", "playing on"],
)
def test_a_note_whose_release_was_lost_stops_counting(then, beats, bars):
    rig = Rig()
    rig.press(44)
    rig.send(then, beats)
    assert vamp(rig, bars) == ["C:maj", "F:maj"]


def test_a_pad_held_for_sixteen_bars_under_a_line_still_counts():
    rig = Rig()
    rig.press(50, 53, 57, 60)
    for beat in range(64):
        rig.send(Beat())
        rig.press(74 + beat % 2 * 3)
        rig.wait(0.5)
        rig.lift(74 + beat % 2 * 3)
        rig.wait(0.5)
    assert rig.history()[-1] == "D:min7"
    assert [note.pitch for note in rig.last(Settled).notes if note.ended == inf] == [50, 53, 57, 60]


def test_a_chord_held_across_a_reset_opens_the_tune():
    rig = Rig()
    rig.press(48, 52, 55)
    rig.send(Button.RESET, 2)
    rig.send(Beat(), 1)
    assert rig.history() == ["C:maj"]


@pytest.mark.parametrize(("released", "sounds"), [(0.02, True), (0.3, False)])
def test_a_release_just_after_a_repeated_note_is_the_earlier_ones(released, sounds):
    log = NoteLog()
    for time in (0, 1):
        log.strike(60, 80, Part.KEYS, "", time)
    log.lift(60, Part.KEYS, "", 1 + released)
    assert bool(log.sounding) == sounds
    log.lift(60, Part.KEYS, "", 2)
    assert not log.sounding
