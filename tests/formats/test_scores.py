import mido
import pytest

from forechord import ForechordError
from forechord.formats.midi import read_midi
from forechord.formats.scores import read_score
from forechord.theory.score import Note


def save(path, *messages):
    mido.MidiFile(type=0, ticks_per_beat=100, tracks=[mido.MidiTrack(messages)]).save(path)
    return path


def test_tempo_and_metre_changes_and_no_drums(tmp_path):
    piece = read_midi(
        save(
            tmp_path / "a.mid",
            mido.MetaMessage("time_signature", numerator=2),
            mido.Message("note_on", note=60),
            mido.Message("note_on", note=36, channel=9),
            mido.MetaMessage("set_tempo", tempo=1_000_000, time=200),
            mido.MetaMessage("time_signature", numerator=6, denominator=8),
            mido.Message("note_on", note=60, velocity=0, time=300),
        )
    )
    assert [beat[:3] for beat in piece.beats[:-1]] == [
        (0, 1, 2),
        (0.5, 2, 2),
        (1, 1, 2),
        (2.5, 2, 2),
    ]
    assert [part.notes for part in piece.parts] == [[Note(0, 4, 60)]]


def test_an_endless_midi_file_is_refused(tmp_path):
    path = save(tmp_path / "a.mid", mido.Message("note_on"), mido.Message("note_off", time=2**27))
    with pytest.raises(ForechordError, match="limit"):
        read_midi(path)


def test_a_cut_midi_file_is_refused(tmp_path):
    path = save(tmp_path / "a.mid", mido.Message("note_on"))
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(ForechordError, match="not a readable MIDI file"):
        read_midi(path)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_abc_with_a_key_a_pickup_and_a_repeat(tmp_path, newline):
    (tmp_path / "a.abc").write_text(
        'X:1\nT:Step\nM:3/4\nL:1/4\nK:G\nD |: "G"G F ^C | C3 :| G3 |]\n', newline=newline
    )
    score = read_score(tmp_path / "a.abc")
    assert (score.title, score.metres) == ("Step", [3] * 6)
    assert [(n.start, n.pitch) for n in score.melody] == [
        (2, 62),
        (3, 67),
        (4, 66),
        (5, 61),
        (6, 60),
        (9, 67),
        (10, 66),
        (11, 61),
        (12, 60),
        (15, 67),
    ]
