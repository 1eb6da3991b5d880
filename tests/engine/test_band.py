"""The band, through the whole engine."""

from itertools import groupby, pairwise
from statistics import fmean

import pytest

from band import BOAT, Band, play_along
from forechord.engine.band import styles
from forechord.engine.events import (
    BandStyle,
    Beat,
    Button,
    ChordChange,
    Cue,
    Device,
    Forecast,
    Hold,
    Mix,
    NoteOut,
    PartSetup,
    Problem,
    State,
    Tempo,
)
from forechord.formats.text_chart import parse_chart
from forechord.theory.alphabet import ROOT, chord_of
from forechord.theory.voicings import close_voicing
from support import TRAM, Rig, labels

C, F, F_SHARP = labels("C F F#7")
CHORUS = len(TRAM.labels)


def in_metre(metre):
    return parse_chart(f"Title: T\nMetre: {metre}/4\n| Dm7 | G7 | Cmaj7 | Fmaj7 | Bm7b5 | E7 |")


def on_beats(band, part):
    """The pitch struck on each beat, or None."""
    struck = {note.time: note.pitch for note in band.struck(part)}
    return [struck.get(pulse.time) for pulse in band.pulses()]


@pytest.mark.parametrize("metre", [2, 3, 4, 5, 7])
@pytest.mark.parametrize("style", styles.STYLES)
def test_each_style_plays_the_changes_in_each_metre(style, metre):
    chart = in_metre(metre)
    band = play_along(chart, 24 * metre, style)
    played = list(zip(on_beats(band, "bass"), chart.labels * 4))[::metre]
    assert all(pitch % 12 in chord_of(label).pitch_classes for pitch, label in played)
    assert fmean(pitch % 12 == ROOT[label] for pitch, label in played) > 0.75
    assert all(28 <= note.pitch <= 55 for note in band.struck("bass"))
    assert None not in on_beats(band, "drums")
    start = band.pulses()[0].time
    for note in band.notes("comping"):
        label = (chart.labels * 5)[int((note.end - 0.03 - start) / band.period)]
        assert note.start.pitch % 12 in chord_of(label).pitch_classes
    parts = {(note.part, note.channel) for note in band.all(NoteOut)}
    assert parts == {("click", 10), ("drums", 10), ("bass", 2), ("comping", 3)}


def test_the_bass_walks_into_each_chord_and_does_not_repeat_itself():
    line = on_beats(play_along(TRAM, 4 * CHORUS), "bass")
    chords = TRAM.labels * 4
    into = [abs(line[n] - line[n - 1]) for n in range(1, len(line)) if chords[n] != chords[n - 1]]
    assert fmean(gap in (1, 2, 5, 7) for gap in into) > 0.75
    assert fmean(a == b for a, b in pairwise(line)) < 0.08
    assert fmean(a == b for a, b in zip(line, line[CHORUS:])) < 0.5


def test_swing_straightens_as_the_tempo_rises():
    def skip(style, tempo):
        band = play_along(TRAM, 16, style, tempo)
        start, hand = band.pulses()[0].time, styles.STYLES[style].drums[0].pitch
        times = [(n.time - start) / band.period for n in band.struck("drums") if n.pitch == hand]
        return max(round(time, 3) % 1 for time in times)

    assert skip("swing", 100) > 0.68 > skip("swing", 200) > 0.62 > skip("swing", 320) > 0.55
    assert skip("bossa", 120) == skip("pop", 120) == 0.5


def test_comping_is_voice_led_and_varies_its_rhythm():
    band = play_along(TRAM, CHORUS)
    chords = [
        (t, sorted(n.pitch for n in g))
        for t, g in groupby(band.struck("comping"), lambda n: n.time)
    ]
    moves = [abs(a - b) for (_, x), (_, y) in pairwise(chords) for a, b in zip(x, y)]
    assert fmean(moves) < 2
    start = band.pulses()[0].time
    places = [divmod(round((time - start) / band.period, 2), 4) for time, _ in chords]
    rhythms = {tuple(round(at, 1) for _, at in bar) for _, bar in groupby(places, lambda p: p[0])}
    assert len(rhythms) >= 6


def soloed(notes_a_beat, velocity):
    band = Band(charts=[TRAM])
    band.send(Cue("tram"))
    for label, position, _ in TRAM.beats:
        band.send(Beat(position))
        for pitch in close_voicing(label)[: notes_a_beat or position == 1]:
            band.press(pitch + 24, velocity=velocity)
            band.wait(0.9 / (notes_a_beat or 1))
            band.lift(pitch + 24)
        band.wait(0.1 if notes_a_beat or position == 1 else 1)
    return band


def test_comping_leaves_room_for_a_busy_player():
    assert len(soloed(3, 80).struck("comping")) < 0.65 * len(soloed(0, 80).struck("comping"))


def test_the_band_follows_the_players_dynamics():
    soft, loud = soloed(1, 35), soloed(1, 110)
    for part in ("bass", "drums", "comping"):
        quiet, full = (fmean(n.velocity for n in band.struck(part, 104)) for band in (soft, loud))
        assert full > 1.6 * quiet


def crashes(band):
    start = band.pulses()[0].time
    hits = (note for note in band.struck("drums") if note.pitch == styles.CRASH)
    return [round((note.time - start) / band.period) for note in hits]


def test_the_drums_mark_the_top_once_the_form_is_known():
    band = Band()
    band.play(TRAM.beats * 3 + TRAM.beats[:4])
    assert crashes(band) == [2 * CHORUS, 3 * CHORUS]
    assert crashes(play_along(BOAT, 8 + 2 * 32 + 1)) == [8, 40, 72]


def test_it_is_seeded():
    first, again, other = (play_along(TRAM, 32, seed=seed).all(NoteOut) for seed in (1, 1, 2))
    assert first == again != other


def test_with_no_chords_only_the_drums_play():
    band = Band()
    for _ in range(24):
        band.send(Beat(), 1)
    assert None not in on_beats(band, "drums")
    assert {note.part for note in band.all(NoteOut)} == {"drums"}


def test_an_unsure_bass_waits_for_the_players_chord():
    band = Band("ballad")
    band.blocks(parse_chart("| C | Ebm | A7 |").beats)
    assert band.last(Forecast).confidence[0] < 0.7
    band.send(Beat(1))
    band.wait(0.1)
    assert not band.sounding("bass") and not band.sounding("comping")
    band.press(*close_voicing(F_SHARP))
    band.wait(0.01 / band.period)
    assert band.classes("bass") == {6} and band.classes("comping") == {6, 10, 4}


@pytest.mark.parametrize("style", styles.STYLES)
@pytest.mark.parametrize("late", [-0.1, 0.04, 0.3, 0.55])
@pytest.mark.parametrize("typed", [False, True])
def test_a_wrong_chord_is_put_right_at_once(style, late, typed):
    band, vamp = Band(style), parse_chart("|: C | F :| x5").beats  # after eight bars it may move on
    band.play(vamp[:-1]) if typed else band.blocks(vamp[:-1])
    band.send(Beat(4))
    band.wait(1 + min(late, 0))
    if late > 0:
        band.send(Beat(1))
        band.wait(min(late, 0.3))
        assert band.classes("bass") <= {0, 4, 7} and band.sounding("bass")
        band.wait(max(late - 0.3, 0))
    band.send(ChordChange(F_SHARP)) if typed else band.press(*close_voicing(F_SHARP))
    band.wait(0.029 / band.period)
    assert band.classes("bass") | band.classes("comping") <= chord_of(F_SHARP).pitch_classes
    if 0 < late < 0.5:  # any other is taken for a push, and the band waits for the beat
        assert band.classes("bass") == {6}
    if late < 0:
        band.send(Beat(1), 0.05)
        assert band.classes("bass") and band.classes("bass") <= chord_of(F_SHARP).pitch_classes


def test_it_ends_when_the_player_does_and_comes_back_with_them():
    band = Band()
    band.blocks(TRAM.beats[:16])
    stopped = band.time
    for beat in range(24):
        band.send(Beat(beat % 4 + 1))
        band.wait(1)
    assert crashes(band) == [24] and not band.sounding()
    last = band.struck("bass")[-1]
    assert (last.time, last.pitch % 12) == (stopped + 4, ROOT[TRAM.labels[15]])
    assert not band.struck("drums", stopped + 4.01)
    again = band.time
    band.blocks(TRAM.beats[:4])
    assert band.struck("drums", again) and band.struck("bass", again)


def test_a_cued_tune_is_played_to_its_top_and_ends_on_the_tonic_even_when_following():
    band = Band(charts=[BOAT], clock="follow", cue="boat")
    for _ in range(4):
        band.send(Button.TAP)
        band.wait(1)
    band.press(*close_voicing(BOAT.labels[0]))
    band.wait(3)
    band.lift(*close_voicing(BOAT.labels[0]))
    band.wait(60)
    assert crashes(band) == [8] and band.struck("bass")[-1].pitch % 12 == 7
    assert not band.sounding() and band.engine.status.state is State.WAITING


def test_a_chord_that_is_held_for_bars_keeps_its_downbeats():
    band = Band()
    band.send(ChordChange(labels("Am7")[0]))
    for beat in range(32):
        band.send(Beat(beat % 4 + 1), 1 if beat else 0.01)
    assert None not in on_beats(band, "bass")


@pytest.mark.parametrize("roll", [0, 0.04])
@pytest.mark.parametrize("late", [0, 0.008, 0.04])
def test_a_new_chords_first_keys_do_not_bring_the_last_chord_back(late, roll):
    band = Band()
    band.blocks(parse_chart("|: C | G :| x3").beats)
    band.send(Beat(1))
    since = band.time
    band.wait(late)
    for pitch in (48, 52, 55):
        band.press(pitch)
        band.wait(roll)
    band.wait(0.2)
    assert len(band.struck("bass", since)) == 1 and band.classes("bass") <= {0, 4, 7}


def test_a_fermata_holds_one_chord():
    band = Band()
    band.play([(C, 1, 4), (C, 2, 4)])
    band.send(Hold(True))
    band.send(Beat(0, F))
    band.wait(0.5)
    sent = len(band.all(NoteOut))
    for _ in range(6):
        band.send(Beat(), 0.5)
        band.wait(0.5)
    assert len(band.all(NoteOut)) == sent and band.classes("bass") == {5}


@pytest.mark.parametrize("style", styles.STYLES)
@pytest.mark.parametrize(
    "ending", [Button.STOP, Button.PANIC, Button.RESET, Device("Synth", False, False)]
)
def test_no_note_hangs(style, ending):
    band = play_along(TRAM, 4.3, style)
    band.send(Tempo(200))
    assert band.sounding()
    band.send(ending)
    assert not band.sounding()


def test_parts_are_muted_moved_and_turned_down():
    plain, mixed = (play_along(TRAM, 4.3, mix=mix) for mix in ((), (("drums", "level", 50),)))
    full, half = ([note.velocity for note in band.struck("drums")] for band in (plain, mixed))
    assert half and half == [round(velocity / 2) for velocity in full]
    mixed.send(Mix("bass", "channel", 7))
    mixed.send(Mix("comping", "mute", 1))
    assert mixed.last(PartSetup) == PartSetup("bass", 7, 33) and not mixed.sounding("bass")
    since = mixed.time
    mixed.wait(8)
    assert {note.channel for note in mixed.struck("bass", since)} == {7}
    assert not mixed.struck("comping", since)


def test_the_style_changes_its_sounds_and_can_be_off():
    band = play_along(TRAM, 4.3)
    band.send(BandStyle("pop"))
    assert [setup.program for setup in band.all(PartSetup)] == [33, None, 27, 34, 5]
    band.send(BandStyle("off"))
    band.wait(2)
    assert not band.sounding() and not band.struck("drums", band.time - 0.5)


@pytest.mark.parametrize(
    ("rig", "event", "cause"),
    [
        (Band, BandStyle("polka"), "the styles are swing"),
        (Band, Mix("tuba", "mute", 1), "the parts are bass"),
        (Band, Mix("bass", "channel", 17), "from 1 to 16"),
        (Rig, Mix("bass", "mute", 1), "--band STYLE"),
    ],
)
def test_mistakes_are_named(rig, event, cause):
    rig = rig()
    rig.send(event)
    assert cause in rig.last(Problem).text
