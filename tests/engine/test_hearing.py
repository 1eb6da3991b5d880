"""Playing as people play it: voicings, lines, substitutions and silence."""

import numpy as np
import pytest

from forechord.engine.book.book import Book
from forechord.engine.events import (
    SILENCE,
    Beat,
    Button,
    Cue,
    Forecast,
    Heard,
    HeardFrom,
    Match,
    NoteOut,
    Settled,
)
from forechord.formats.text_chart import parse_chart
from forechord.theory.alphabet import HARTE, QUALITY, ROOT, TRANSPOSED, chroma, label
from forechord.theory.families import FAMILY
from forechord.theory.voicings import close_voicing
from pianist import blues_line, left_hand, perform, solo
from support import KETTLE, LANTERN, TRAM, Rig, air, labels

BOOK = Book([KETTLE, TRAM, LANTERN])
BLUES = parse_chart("Title: Blues\n| G7 | C7 | G7 | G7 | C7 | C7 | G7 | E7 | Am7 | D7 | G7 | D7 |")
G7, D_FLAT_7 = labels("G7 Db7")
TURN = parse_chart("| Dm7 | G7 | Cmaj7 | A7 | Fmaj7 | Bb7 | Em7 | Eb7 |")


def settled(rig):
    rig.engine.finish()
    return rig.all(Settled)


def share_heard(beats, truth):
    return np.mean(FAMILY[[beat.label for beat in beats]] == FAMILY[truth])


def share_called(beats, truth):
    """Four beats ahead."""
    return np.mean(FAMILY[[beat.labels[3] for beat in beats[:-4]]] == FAMILY[truth[4:]])


def in_four_keys(chart):
    """The register of the voicings alone moves a score by ten points."""
    for moved in TRANSPOSED[::3].tolist():
        yield chart._replace(bars=[tuple(moved[chord] for chord in bar) for bar in chart.bars])


def hold(rig, pitches, beats=4):
    """Returns every name that the chord was given."""
    rig.press(*pitches)
    rig.wait(0.02)
    rig.outputs.clear()
    for beat in range(beats):
        rig.send(Beat())
        rig.wait(0.95 if beat == beats - 1 else 1)
    named = {HARTE[heard.label] for heard in rig.all(Heard)}
    rig.lift(*pitches)
    rig.wait(0.03)
    return named


HELD = [
    ((60, 65, 67, 70), "C:sus4"),
    ((55, 60, 62, 65), "G:sus4"),
    ((53, 60, 64, 69), "F:maj7"),
    ((57, 64, 67, 72), "A:min7"),
    ((50, 52, 55, 58, 60), "C:7"),
    ((36, 55, 62, 64), "C:maj"),
    ((38, 57, 60, 64, 65), "D:min7"),
]


@pytest.mark.parametrize("shift", [0, 3, -4])
def test_a_held_chord_is_named_as_played_and_keeps_its_name(shift):
    rig = Rig()
    for pitches, name in HELD:
        (written,) = labels(name)
        moved = label(ROOT[written] + shift, name.partition(":")[2])
        assert hold(rig, [pitch + shift for pitch in pitches], 8) == {HARTE[moved]}


@pytest.mark.parametrize(("pitches", "name"), HELD)
def test_a_held_chord_needs_nothing_before_it(pitches, name):
    assert hold(Rig(), pitches, 8) == {name}


def test_a_chord_that_is_built_up_comes_to_its_name_and_keeps_it():
    rig = Rig()
    for pitch in (50, 52, 55, 58, 60):
        rig.outputs.clear()
        rig.wait(0.3)
        rig.press(pitch)
        rig.send(Beat(), 0.7)
    for _ in range(8):
        rig.send(Beat(), 1)
    # D E G Bb C is C9, though the half-diminished chord on its third came first.
    names = [HARTE[heard.label] for heard in rig.all(Heard)]
    assert set(names[4:]) == {"C:7"} and set(names[:4]) <= {"C:7", "E:hdim7"}


def test_a_chord_that_is_not_plain_keeps_its_name_too():
    rig = Rig()
    hold(rig, (52, 58, 61, 63, 68), 12)
    (name,) = {HARTE[beat.label] for beat in settled(rig)}
    assert name != "N"


def test_a_plain_chord_after_a_solo_is_still_what_it_is():
    rig = Rig()
    perform(rig, TRAM.beats * 2, left_hand(TRAM.labels * 2), solo(TRAM.labels * 2))
    hold(rig, (42, 49, 58, 61))
    assert [HARTE[beat.label] for beat in settled(rig)[-4:]] == ["Gb:maj"] * 4


@pytest.mark.parametrize("rooted", [True, False])
def test_a_blues_under_a_blues_scale_is_dominant(rooted):
    rig, chords = Rig(), BLUES.labels * 5
    perform(rig, BLUES.beats * 5, left_hand(chords, rooted), blues_line(7, len(chords)))
    beats = settled(rig)
    assert share_heard(beats, chords) > 0.8 and beats[-1].form == 48


def test_a_blues_is_dominant_even_if_only_the_line_has_thirds():
    """Over roots and sevenths, the blue third is the only one heard."""
    rig, chords = Rig(), BLUES.labels * 5
    shells = [
        (start, end, pitch)
        for start, end, pitch in left_hand(chords, rooted=True)
        if (pitch - ROOT[chords[int(start)]]) % 12 in (0, 10)
    ]
    perform(rig, BLUES.beats * 5, shells, blues_line(7, len(chords)))
    assert share_heard(settled(rig), chords) > 0.75


TWO_FIVES = parse_chart("| Dm7 | G7 | Cmaj7 | % | Cm7 | F7 | Bbmaj7 | % | Gm7 | C7 | Fmaj7 | A7 |")


# One bar of twelve may go either way: a rootless Gm7 has just the notes of the Bbmaj7 before it.
@pytest.mark.parametrize(("chart", "least"), [(TWO_FIVES, 0.9), (TRAM, 0.8), (KETTLE, 0.7)])
def test_rootless_voicings_are_known_by_the_second_chorus(chart, least):
    shares = []
    for moved in in_four_keys(chart):
        rig = Rig()
        perform(rig, moved.beats * 3, left_hand(moved.labels * 3))
        shares.append(share_heard(settled(rig)[len(moved.labels) :], moved.labels * 2))
    assert np.mean(shares) > least


def test_block_chords_that_could_be_rootless_stay_as_played():
    rig, chords = Rig(), labels("Fmaj7 Bm7b5 Em7 Am7") * 6
    assert [hold(rig, close_voicing(x)) for x in chords] == [{HARTE[x]} for x in chords]


def test_a_single_line_is_heard_as_melody():
    rig, line = Rig(), [(start, end - 0.1, pitch + 3) for start, end, pitch in air().melody]
    perform(rig, TRAM.beats, line)
    heard = [beat.label for beat in settled(rig)]
    assert all(heard[1:])  # the first note alone need not suggest a chord
    assert chroma()[heard, [(pitch % 12) for *_, pitch in line]].mean() > 0.7
    assert np.isin(ROOT[heard], [3, 5, 7, 8, 10, 0]).mean() > 0.9


def test_each_chorus_of_real_playing_makes_the_next_surer():
    rig, chords = Rig(), TRAM.labels * 4
    perform(rig, TRAM.beats * 4, left_hand(chords, gaps=0.4), solo(chords))
    beats = settled(rig)
    first, *_, last = (share_called(beats[at : at + 64], TRAM.labels) for at in range(0, 256, 64))
    assert last > max(0.6, first + 0.25) and beats[-1].form in (64, 128)


def test_the_book_names_a_tune_from_real_playing():
    rig, chords = Rig(BOOK), TRAM.labels * 2
    perform(rig, TRAM.beats * 2, left_hand(chords, gaps=0.4), solo(chords))
    beats = settled(rig)[64:]
    assert {beat.tune for beat in beats} == {TRAM.title} and share_called(beats, TRAM.labels) > 0.95


def test_a_tune_stays_named_however_well_it_is_known():
    rig = Rig(BOOK)
    rig.play(TRAM.beats * 8)
    assert {beat.tune for beat in settled(rig)[32:]} == {TRAM.title}


def test_a_cued_tune_goes_on_under_a_line_alone():
    rig = Rig(Book([BLUES]), players=("chords",))
    rig.send(Cue("blues"))
    opening = [(0, 3.5, pitch) for pitch in (43, 53, 59)]
    perform(rig, BLUES.beats * 3, opening, [note for note in blues_line(7, 144) if note[0] > 4])
    beats = settled(rig)
    assert all(beat.label for beat in beats) and share_called(beats, BLUES.labels * 3) > 0.95
    assert sum(note.velocity > 0 for note in rig.all(NoteOut)) >= 36 * 4


def test_a_cued_tune_plays_from_bar_one_with_nobody_playing():
    rig = Rig(BOOK, count_in=0)
    rig.send(Cue(TRAM.title))
    rig.send(Button.START)
    rig.wait(200)
    assert [match.bar for match in rig.all(Match)[1:65:4]] == list(range(1, 17))
    beats = rig.all(Settled)[:192]
    assert [beat.label for beat in beats] == TRAM.labels * 3
    assert share_called(beats, TRAM.labels * 3) == 1
    assert min(rig.last(Forecast).confidence) > 0.9


def test_empty_bars_before_a_cued_tune_may_be_a_count_in():
    rig = Rig(BOOK)
    rig.send(Cue(TRAM.title))
    rig.play([(None, *place) for _, *place in TRAM.beats[:8]] + TRAM.beats[:4])
    assert rig.play(TRAM.beats[4:]) == 1


def substituted(chord):
    return label(ROOT[chord] + 6, "7") if QUALITY[chord] == QUALITY[G7] else chord


@pytest.mark.parametrize("chart", [TRAM, BLUES])
def test_a_chorus_of_substitutions_does_not_lose_a_cued_tune(chart):
    rig = Rig(Book([KETTLE, LANTERN, chart]))
    rig.send(Cue(chart.title))
    rig.play([(substituted(chord), *place) for chord, *place in chart.beats] + chart.beats)
    assert rig.play(chart.beats) == 1
    assert {beat.tune for beat in settled(rig)} == {chart.title}
    assert rig.last(Match).transposition == 0


def test_substitutions_in_rootless_voicings_do_not_lose_a_cued_tune():
    chart = TWO_FIVES._replace(title="Two Fives")
    rig = Rig(Book([LANTERN, chart]))
    rig.send(Cue(chart.title))
    chords = [substituted(chord) for chord in chart.labels] + chart.labels * 2
    perform(rig, chart.beats * 3, left_hand(chords))
    assert {beat.tune for beat in settled(rig)[len(chart.labels) :]} == {chart.title}


@pytest.mark.parametrize("typed", [True, False])
def test_a_change_made_in_every_chorus_beats_a_cued_chart(typed):
    played = TRAM._replace(bars=[*TRAM.bars[:6], tuple(labels("Bm7 Bm7 E7 E7")), *TRAM.bars[7:]])
    rig, beats = Rig(BOOK), played.beats * 3 + played.beats[:24]
    rig.send(Cue(TRAM.title))
    chords = [chord for chord, *_ in beats]
    rig.play(beats) if typed else perform(rig, beats, left_hand(chords, True), solo(chords))
    assert list(rig.last(Forecast).labels[:4]) == labels("Bm7 Bm7 E7 E7")


def test_a_real_jump_beats_a_cued_chart():
    shares = []
    for tram in in_four_keys(TRAM):
        rig = Rig(Book([KETTLE, tram, LANTERN]))
        rig.send(Cue(tram.title))
        beats = tram.beats[:16] + tram.beats[40:] + tram.beats
        chords = [chord for chord, *_ in beats]
        perform(rig, beats, left_hand(chords), solo(chords))
        shares.append(share_called(settled(rig)[-64:], tram.labels))
    assert np.mean(shares) > 0.9


def test_another_tune_ends_a_cue():
    rig = Rig(Book([TRAM, LANTERN]))
    rig.send(Cue(TRAM.title))
    rig.play(TRAM.beats + KETTLE.beats * 2)
    assert rig.play(KETTLE.beats) > 0.9 and settled(rig)[-1].tune is None


@pytest.mark.parametrize("typed", [True, False])
def test_a_substitute_that_is_held_is_forecast_to_last(typed):
    rig = Rig()
    for bar in TURN.bars * 3 + TURN.bars[:1]:
        rig.play([(bar[0], 0, 4)] * 4) if typed else hold(rig, close_voicing(bar[0]))
    rig.outputs.clear()
    rig.play([(D_FLAT_7, 0, 4)] * 4) if typed else hold(rig, close_voicing(D_FLAT_7))
    assert [beat.labels[0] for beat in settled(rig)[-4:]] == labels("Db7 Db7 Db7 Cmaj7")


@pytest.mark.parametrize("typed", [True, False])
def test_its_own_guesses_make_it_no_surer(typed):
    rig, chords = Rig(), TRAM.labels * 2
    rig.play(TRAM.beats * 2) if typed else perform(rig, TRAM.beats * 2, left_hand(chords, True))
    rig.play([(SILENCE, *place) for _, *place in (TRAM.beats * 4)[:200]])
    beats = settled(rig)[128:]
    assert share_heard(beats[:64], TRAM.labels) > 0.9 and beats[-1].source is HeardFrom.EXPECTED
    early, later, last = (np.mean([b.confidence for b in beats[at:][:8]]) for at in (0, 64, 192))
    assert early > later > last and last < 0.3
