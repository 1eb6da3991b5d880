"""`replay --notes`."""

from forechord.engine.events import HeardFrom, NoteOut, Settled
from forechord.engine.notes import Part
from forechord.report.own_notes import OwnNotes


def test_notes_come_out_whole_in_the_order_in_which_they_began():
    found = []
    notes = OwnNotes(lambda note: found.append((note.start.part, note.start.time, note.end)))
    for time, part, channel, velocity in [
        (1.0, Part.BASS, 1, 80),
        (1.0, Part.CLICK, 10, 90),
        (1.1, Part.CLICK, 10, 0),
        (1.5, Part.BASS, 1, 0),
        (1.5, Part.BASS, 1, 70),
    ]:
        notes.add(NoteOut(time, part, channel, 48, velocity))
    assert found == [("bass", 1.0, 1.5), ("click", 1.0, 1.1)]
    notes.add(Settled(1, 2, 0, (), (), 1.5, 0.5, HeardFrom.SILENCE))
    notes.finish()
    assert found[2:] == [("bass", 1.5, 2.0)]
