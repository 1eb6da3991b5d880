import pytest

from forechord.theory.alphabet import HARTE, LABELS, chord_of
from forechord.theory.symbols import parse_chord
from forechord.theory.voicings import close_voicing, name_notes, smooth_voicing


@pytest.mark.parametrize(
    ("pitches", "name"),
    [
        ((43, 53, 59), "G:7"),
        ((55, 58, 63), "Eb:maj"),
        ((48, 52, 58, 62, 69), "C:7"),
        ((57, 60, 64, 67), "A:min7"),
        ((60,), "N"),
    ],
)
def test_notes_get_the_plain_name(pitches, name):
    assert HARTE[name_notes(pitches)] == name


def test_every_chord_is_named_from_its_own_notes():
    assert [name_notes(close_voicing(label)) for label in range(LABELS)] == list(range(LABELS))


def test_voices_move_by_step():
    first = smooth_voicing(parse_chord("Dm7"))
    second = smooth_voicing(parse_chord("G7"), first)
    assert sum(abs(a - b) for a, b in zip(first[1:], second[1:])) <= 4
    assert {pitch % 12 for pitch in second} == parse_chord("G7").pitch_classes
    assert smooth_voicing(chord_of(0), first) == ()
