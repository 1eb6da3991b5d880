import pytest

import forechord
from forechord.formats.book import DEMO_TUNES
from support import TRAM, names


def test_beats_chords_and_notes():
    companion = forechord.Companion(spelling="jazz")
    assert companion.beat("D-7", position=1).chords[0] == "Dm7"
    companion.chord([55, 59, 62, 65])
    assert companion.beat()[:3] == (1, 0, "G7")
    companion.reset()
    for pitch in (55, 58, 63):
        companion.keys(pitch)
    forecast = companion.beat()
    assert forecast[:3] == (0, 0, "Eb") and forecast.distribution.shape == (
        8,
        len(companion.chords),
    )


def test_a_bad_chord_raises_and_the_beat_counts():
    companion = forechord.Companion()
    with pytest.raises(forechord.ForechordError, match="'Q'"):
        companion.beat("Q")
    assert companion.beat("C").beat == 1


def test_key_form_and_tune():
    companion = forechord.Companion(book=DEMO_TUNES)
    for chord in names(TRAM) * 2:
        companion.beat(chord)
    assert (companion.key, companion.form, companion.tune.title) == (
        "F major",
        (64, 64),
        "Last Tram Home",
    )
