import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from forechord.engine import events
from forechord.engine.band.styles import STYLES
from forechord.engine.book.book import Book
from support import KETTLE, TRAM, Rig

BOOK = Book([TRAM, KETTLE])
LABEL = st.sampled_from([events.SILENCE, events.UNKNOWN, 0, *TRAM.labels])
PITCH, VELOCITY = st.sampled_from([0, 43, 53, 57, 59, 60, 64, 127]), st.sampled_from([0, 80, 80])
BEAT = st.builds(events.Beat, st.sampled_from([0, 0, 1, 2, 9]), st.none() | LABEL)
NOTE = st.builds(events.KeyNote, PITCH, VELOCITY, st.booleans())
EVENT = st.one_of(
    BEAT,
    NOTE,
    st.just(events.Beat()),
    st.builds(events.ChordChange, LABEL),
    st.builds(events.MelodyNote, PITCH, VELOCITY),
    st.one_of(
        st.builds(events.Sustain, st.booleans()),
        st.builds(events.Metre, st.integers(1, 32)),
        st.builds(events.Tempo, st.floats(20, 400)),
        st.sampled_from(events.Button),
        st.builds(events.Hold, st.booleans()),
        st.builds(
            events.MidiClock,
            st.sampled_from(events.ClockMessage),
            st.integers(0, 99),
        ),
        st.builds(events.Device, st.just("Keys"), st.booleans()),
        st.builds(events.Cue, st.sampled_from(["tram", "", "?"])),
        st.builds(events.Jump, st.integers(0, 20)),
        st.builds(
            events.Practise,
            st.sampled_from(["loop", "choruses", "key-step", "off"]),
            st.integers(0, 2),
            st.integers(1, 3),
        ),
        st.builds(events.Mix, st.just("bass"), st.just("channel"), st.integers(2, 3)),
    ).map(lambda event: event),  # or `one_of` would flatten these, and beats would be rare
)
SEQUENCE = st.lists(
    st.tuples(EVENT, st.sampled_from([0, 0.01, 0.2, 0.45, 0.92, 1, 9])), min_size=15, max_size=60
)


@given(SEQUENCE, st.sampled_from([None, BOOK]))
def test_beats_are_numbered_in_order_and_forecasts_are_sound(sequence, book):
    rig = Rig(book)
    for event, gap in sequence:
        rig.send(event, gap)
    last = None
    for output in rig.outputs:
        if output == events.Cleared(events.Cause.RESET):
            last = None
        elif isinstance(output, events.Forecast) and output.beat >= 0:
            assert (
                (output.beat, output.revision)
                in ((last.beat, last.revision + 1), (last.beat + 1, 0))
                if last
                else not output.revision
            )
            assert (
                np.allclose(output.chances.sum(1), 1, atol=1e-3) and output.chances.min() >= -1e-6
            )
            last = output


@given(SEQUENCE, st.sampled_from([None, "tram"]), st.sampled_from(list(STYLES)))
def test_the_band_ends_each_note_that_it_starts(sequence, cue, style):
    rig = Rig(BOOK, players=("band",), band=style, cue=cue)
    for event, gap in [*sequence, (events.Button.STOP, 0.1)]:
        rig.send(event, gap)
    sounding = set()
    for note in rig.all(events.NoteOut):
        assert ((note.channel, note.pitch) in sounding) != bool(note.velocity)
        sounding ^= {(note.channel, note.pitch)}
    assert not sounding


@given(SEQUENCE, st.sampled_from([None, BOOK]), st.sampled_from(["chords", "band"]))
def test_working_ahead_and_waking_early_change_nothing(sequence, book, player):
    lazy, eager = (Rig(book, players=(player,), band="swing") for _ in range(2))
    for event, gap in sequence:
        for _ in range(2 * (gap > 1)):  # a waking that is very late is taken for a freeze
            lazy.time += gap / 3 * lazy.period
            lazy.engine.handle(events.Wake(), lazy.time)
        lazy.time += (gap / 3 if gap > 1 else gap) * lazy.period
        lazy.engine.handle(event, lazy.time)
        while (due := eager.engine.due) < lazy.time:
            eager.engine.handle(events.Wake(), due)
            while eager.engine.prepare():
                pass
        eager.engine.handle(event, lazy.time)
        while eager.engine.prepare():
            pass
    assert lazy.outputs == eager.outputs
