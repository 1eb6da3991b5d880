"""The beat, found in the notes."""

import random
from itertools import accumulate, pairwise

import numpy as np
import pytest

import pianist
from forechord.engine.book.book import Book
from forechord.engine.events import (
    Button,
    Cue,
    DrumHit,
    Hold,
    KeyNote,
    Match,
    MelodyNote,
    Metre,
    Settled,
    State,
    Sustain,
)
from forechord.theory.families import FAMILY
from support import KETTLE, LANTERN, TRAM, Rig, air
from timekeeping import (
    START,
    beat_times,
    block_chords,
    count_in,
    follow,
    keeps_time,
    on_time,
    oom_pah,
    played,
    pulses,
    rock_beat,
    without,
)

CHORUS = list(TRAM.beats)
JAZZ = (pianist.left_hand(TRAM.labels, rooted=True), pianist.solo(TRAM.labels))


def bar_of_four(sounded, first=0):
    return [pulse.position for pulse in sounded] == [
        (first + n) % 4 + 1 for n in range(len(sounded))
    ]


@pytest.mark.parametrize("tempo, last_tempo", [(120, 124), (70, 66), (230, 245), (100, 115)])
def test_counted_in_it_stays_with_a_player_who_drifts(tempo, last_tempo):
    times = beat_times(64, tempo, last_tempo)
    sounded = keeps_time(follow(count_in(times), played(times, *JAZZ), until=times[-1]), times)
    assert [pulse.beat for pulse in sounded] == list(range(64)) and bar_of_four(sounded)
    assert 60 / sounded[-1].period == pytest.approx(last_tempo, rel=0.04)


@pytest.mark.parametrize(
    "notes, kind",
    [
        (rock_beat(64), DrumHit),
        (air().melody, MelodyNote),
        (
            [
                (n, n + 0.9, 36 + (label - 1) % 12 + 7 * (n % 2))
                for n, label in enumerate(TRAM.labels)
            ],
            lambda pitch, velocity: KeyNote(pitch, velocity, bass=True),
        ),
    ],
    ids=["drums", "melody", "bass"],
)
def test_any_one_part_is_enough(notes, kind):
    times = beat_times(64, 110, 120)
    keeps_time(follow(count_in(times), played(times, notes, kind=kind), until=times[-1]), times)


@pytest.mark.parametrize("chart, tempo", [(TRAM, 96), (TRAM, 150), (LANTERN, 140)])
def test_with_no_taps_it_joins_and_finds_the_bar_and_the_metre(chart, tempo):
    beats = list(chart.beats)[1:]  # so that the first note is not beat one
    times = beat_times(len(beats), tempo)
    rig = follow(played(times, oom_pah(beats)), until=times[-1])
    assert times[2] < pulses(rig)[0].time < times[16]
    sounded = keeps_time(rig, times, first=24)
    assert [(p.position, p.metre) for p in sounded] == [beat[1:] for beat in beats[24:]]


@pytest.mark.parametrize(
    "rhythm",
    [(0, 1.5), (1.5, 3.5), (0, 2 / 3, 4 / 3, 2, 8 / 3, 10 / 3), (0, 1.5, 3), (0.5, 1.5, 2.5, 3.5)],
    ids=["charleston", "pushes", "triplets", "three-three-two", "off-beats"],
)
def test_it_is_steady_through_syncopation(rhythm):
    hits = [bar + at for bar in range(24, 40, 4) for at in rhythm]
    figure = [(at, at + 0.4, pitch) for at in hits for pitch in (50, 60, 65, 69)]
    times = beat_times(64, 132)
    notes = played(times, without(oom_pah(CHORUS), 24, 40), figure)
    assert bar_of_four(keeps_time(follow(count_in(times), notes, until=times[-1]), times))


def test_it_plays_through_four_bars_of_rest_and_says_that_it_is_less_sure():
    times = beat_times(64, 140)
    notes = played(times, without(oom_pah(CHORUS), 24, 40))
    sounded = keeps_time(follow(count_in(times), notes, until=times[-1]), times)
    assert bar_of_four(sounded)
    assert sounded[39].sureness < 0.7 and min(sounded[23].sureness, sounded[63].sureness) > 0.9


def test_a_held_bar_and_then_four_of_rest_are_played_through():
    times = beat_times(48, 76)
    notes = played(times, without(block_chords(CHORUS[:48]), 16, 32), unsteady=0)
    keeps_time(follow(count_in(times), notes, until=times[-1]), times)


def test_a_beginner_who_speeds_up_and_misses_a_bar():
    times = beat_times(128, 90, 90 * 1.15)
    notes = played(times, without(block_chords(CHORUS * 2), 40, 44), unsteady=0.015)
    sounded = pulses(follow(count_in(times), notes, until=times[-1]), end=times[-1])
    assert len(sounded) == 128 and bar_of_four(sounded) and on_time(sounded, times[:-1]) > 0.75


def test_it_stops_after_the_ending_and_then_costs_nothing():
    times = beat_times(33, 120)
    rig = follow(count_in(times), played(times, oom_pah(CHORUS[:33])), until=times[-1] + 60)
    assert 33 <= len(pulses(rig)) <= 33 + 18 and rig.engine.status.state is State.WAITING
    assert rig.engine.due == np.inf


def test_coast_sets_how_long_a_rest_may_be():
    times = beat_times(17, 120)
    notes = played(times, oom_pah(CHORUS[:17]))
    assert len(pulses(follow(count_in(times), notes, until=times[-1] + 20, coast=5))) == 18 + 5


def rubato(beats, seed):
    rng = random.Random(seed)
    return [0.6 * np.exp(rng.gauss(0, 0.35)) + (rng.random() < 0.15) for _ in range(beats)]


@pytest.mark.parametrize("seed", range(3))
def test_it_is_quiet_during_rubato_and_comes_in_with_the_time(seed):
    periods = [*rubato(64, seed), *[0.45] * 64, *rubato(64, seed + 10)]
    times = list(accumulate(periods, initial=START))
    rig = follow(played(times, *JAZZ), played(times[64:], oom_pah(CHORUS * 2)), until=times[-1])
    assert len(pulses(rig, end=times[64])) < 24 and not pulses(rig, times[128] + 22)
    keeps_time(rig, times, 96, 128)


def test_tightness_trades_following_for_steadiness():
    def gaps(times, unsteady, tightness):
        notes = played(times, oom_pah(CHORUS), unsteady=unsteady)
        rig = follow(count_in(times), notes, until=times[-1], tightness=tightness)
        return np.array([pulse.time for pulse in pulses(rig)[:60]]) - times[:60]

    steady, rushing = beat_times(64, 100), beat_times(64, 100, 130)
    assert np.diff(gaps(steady, 0.03, 1)).std() < 0.8 * np.diff(gaps(steady, 0.03, 0)).std()
    assert abs(gaps(rushing, 0, 0)).mean() < 0.8 * abs(gaps(rushing, 0, 1)).mean()


@pytest.mark.parametrize("seed", range(6))
def test_no_beat_depends_on_a_later_note(seed):
    rng, times = random.Random(seed), beat_times(48, 100 + 20 * seed, 110 + 20 * seed)
    notes, cut = played(times, *JAZZ, seed=seed), rng.uniform(times[24], times[36])
    past = [*count_in(times) * (seed % 2), *(item for item in notes if item[0] <= cut)]
    noise = [(cut + rng.uniform(1e-6, 6), KeyNote(rng.randrange(30, 90), 99)) for _ in range(60)]
    futures = ([item for item in notes if item[0] > cut], noise, [])
    heard = [pulses(follow(past, future, until=times[-1])) for future in futures]
    before = [[pulse for pulse in each if pulse.time <= cut] for each in heard]
    assert before[0] and before[0] == before[1] == before[2]
    assert heard[0] != heard[1]


@pytest.mark.parametrize("slip", [-1, 1])
def test_a_beat_dropped_or_added_does_not_cost_the_form(slip):
    beats = [*CHORUS * 2, *CHORUS[:19], *CHORUS[19 - slip :], *CHORUS]
    times = beat_times(len(beats), 160)
    rig = follow(count_in(times), played(times, oom_pah(beats)), until=times[-1] - 0.2)
    rig.engine.finish()
    last = rig.all(Settled)[-64:]
    assert [beat.beat for beat in last] == list(range(192, 256)) and bar_of_four(last)
    assert {beat.form for beat in last} <= {64, 128}
    called = FAMILY[[beat.labels[3] for beat in last[:60]]]
    assert (called == FAMILY[TRAM.labels[4:]]).mean() > 0.9


def test_a_stated_five_is_counted_in_with_five_taps_and_kept():
    beats = [(chord, n % 5 + 1, 5) for n, chord in enumerate(np.repeat(KETTLE.labels[::4], 5))]
    times = beat_times(60, 150, 158)
    notes = played(times, oom_pah(beats))
    rig = follow([(101, Metre(5))], count_in(times, 5), notes, until=times[-1])
    assert [pulse.position for pulse in keeps_time(rig, times)] == [1, 2, 3, 4, 5] * 12


@pytest.mark.parametrize("counted", [True, False])
def test_a_cued_waltz_is_followed_at_the_players_own_bar(counted):
    beats = list(LANTERN.beats)
    times = beat_times(len(beats), 130, 138)
    rig = follow(
        [(101, Cue(LANTERN.title))],
        count_in(times, 3) * counted,
        played(times, oom_pah(beats)),
        until=times[23] + 0.1,
        rig=Rig(Book([KETTLE, LANTERN]), clock="follow"),
    )
    assert (pulses(rig)[-1].bar, pulses(rig)[-1].position) == (8, 3)
    assert (rig.last(Match).title, rig.last(Match).bar) == (LANTERN.title, 8)


def test_after_a_fermata_it_picks_up_the_player_and_the_bar():
    before, after = beat_times(16, 120), beat_times(48, 120, start=START + 8 + 15.12)
    hold = [(before[-1] - 0.2, Hold(True)), (after[0] - 0.2, Hold(False))]
    notes = [*played(before, oom_pah(CHORUS[:16])), *played(after, oom_pah(CHORUS[16:]))]
    rig = follow(count_in(before), hold, notes, until=after[-1])
    assert {pulse.held for pulse in pulses(rig, before[-1], after[0] - 0.2)} == {True}
    assert bar_of_four(keeps_time(rig, after, first=4))


def test_a_freeze_keeps_the_count():
    times = beat_times(64, 120)
    notes = played(times, oom_pah(CHORUS))
    began, ended = times[20] + 0.1, times[26] + 0.3
    rig = follow(count_in(times), notes, until=began)
    rig.freeze(
        ended - began, *(e for at, e in sorted(notes, key=lambda n: n[0]) if began <= at < ended)
    )
    follow([item for item in notes if item[0] >= ended], until=times[-1], rig=rig)
    assert [pulse.beat for pulse in keeps_time(rig, times, first=27)] == list(range(27, 64))


@pytest.mark.parametrize("seed", range(12))
def test_whatever_comes_the_beats_are_in_order_and_none_is_frantic(seed):
    rng, time, inputs = random.Random(seed), START, []
    others = [*[Button.TAP] * 8, Button.START, Button.STOP, Button.RESET, Button.DOWNBEAT]
    others += [Button.PANIC, Hold(True), Hold(False), Sustain(True), *map(Metre, (1, 2, 3, 4, 7))]
    for _ in range(25):
        gap, kind = rng.choice([0, 0.01, 0.13, 0.2, 0.5, 0.5, 1.7]), rng.choice([KeyNote, DrumHit])
        button = rng.choice([None, None, Button.TAP])
        for _ in range(rng.choice([1, 4, 20])):
            time += gap
            inputs.append((time, button or kind(rng.randrange(128), rng.randrange(128))))
        inputs.append((time + rng.random() * gap, rng.choice(others)))
    rig = follow(inputs, [(time + 2, Hold(False))], until=time + 200, tightness=rng.random())
    sounded = pulses(rig)
    assert all(0 <= p.sureness <= 1 and 1 <= p.position <= p.metre for p in sounded)
    assert all(60 / 380 < p.period < 60 / 36 for p in sounded)
    assert all(b.time - a.time > 0.07 for a, b in pairwise(sounded) if not b.from_top)
    assert sounded and rig.engine.due == np.inf
