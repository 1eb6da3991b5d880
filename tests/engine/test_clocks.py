import pytest

from forechord.engine.events import (
    Beat,
    Button,
    CountIn,
    Forecast,
    Heard,
    LinkSync,
    MidiClock,
    Problem,
    Status,
    Tempo,
)
from support import Rig, leading


def ticks(rig, count):
    """The numbers, from 1, of the ticks on which a beat sounded."""
    sounded = []
    for tick in range(1, count + 1):
        before = len(rig.all(Forecast))
        rig.send(MidiClock("clock"), 1 / 24)
        sounded += [tick] * (len(rig.all(Forecast)) - before)
    return sounded


def started(**settings):
    rig = Rig(**settings)
    rig.send(MidiClock("start"))
    return rig


@pytest.mark.parametrize("bpm", [40, 120, 320, 50_000])
def test_beats_fall_on_ticks_1_25_and_49(bpm):
    assert ticks(started(period=60 / bpm), 49) == [1, 25, 49]


@pytest.mark.parametrize("played", [0, 200])
def test_song_position(played):
    rig = started()
    ticks(rig, played)
    for event in (MidiClock("stop"), MidiClock("songpos", 24), MidiClock("continue")):
        rig.send(event)
    assert ticks(rig, 1) == [1]
    assert (rig.last(Heard).bar, rig.last(Heard).position) == (2, 3)


def test_a_dropout_is_coasted_and_the_count_survives():
    rig = started()
    ticks(rig, 60)
    rig.wait(2)
    assert rig.last(Status).state == "coasting" and rig.last(Heard).beat == 4
    assert ticks(rig, 24) == [13]
    assert rig.last(Status).state == "playing" and rig.last(Heard).beat == 5


def test_ticks_that_were_only_delayed_count_once():
    rig = started()
    ticks(rig, 60)
    rig.wait(1)
    for _ in range(24):
        rig.send(MidiClock("clock"), 1e-4)
    assert ticks(rig, 24) == [13]


def test_coasting_ends():
    rig = started()
    ticks(rig, 60)
    rig.wait(100)
    assert rig.last(Heard).beat == 10 and rig.last(Status).state == "waiting for clock"


def test_a_stop_is_not_a_dropout():
    rig = started()
    ticks(rig, 60)
    rig.send(MidiClock("stop"))
    assert ticks(rig, 60) == []
    rig.wait(8)
    assert [status.state for status in rig.all(Status)] == ["playing", "waiting for clock"]
    rig.send(MidiClock("continue"))
    assert ticks(rig, 24) == [13]


def test_a_sudden_slow_tempo_is_not_a_dropout():
    rig = started(period=60 / 320)
    ticks(rig, 72)
    rig.period = 60 / 40
    assert ticks(rig, 49) == [1, 25, 49]


@pytest.mark.parametrize(("latency", "tick"), [(50, 23), (-50, 4)])
def test_a_latency_offset(latency, tick):
    rig = started(latency=latency)
    ticks(rig, 48)
    assert ticks(rig, 24) == [tick]


def test_the_internal_clock_counts_in_and_does_not_drift():
    rig = Rig(clock="internal", tempo=133)
    rig.wait(0)
    first = rig.engine.due
    for _ in range(2004):
        rig.engine.handle(Button("ping"), rig.engine.due + 0.003)
    assert [count.left for count in rig.all(CountIn)] == [4, 3, 2, 1]
    assert leading(rig.last(Heard), 2) == (1999, 4)
    assert rig.engine.due == pytest.approx(first + 2004 * 60 / 133, abs=1e-9)


def test_a_new_tempo_keeps_the_phase():
    rig = Rig(clock="internal", count_in=0)
    rig.wait(0)
    rig.send(Tempo(60), 1)
    assert rig.engine.due == pytest.approx(rig.time + 0.5)


def test_a_tempo_given_before_the_start_is_used():
    rig = Rig(count_in=0)
    rig.send(Tempo(60))
    rig.send(Button("start"))
    rig.wait(1)
    assert rig.last(Heard).period == 1


def test_taps_are_beats_and_the_clock_runs_on():
    rig = Rig(period=0.7)
    for gap in (0, 1, 1.04, 0.96):
        rig.send(Button("tap"), gap)
    assert len(rig.all(Forecast)) == 4
    rig.wait(4.5)
    assert len(rig.all(Forecast)) == 8
    rig.send(Button("stop"))
    rig.wait(4)
    assert len(rig.all(Forecast)) == 8


def test_link_gives_the_beat_and_the_bar():
    rig = Rig(clock="link")
    rig.send(LinkSync(5.5, 120))
    rig.send(LinkSync(6.6, 120), 1.1)
    assert [leading(heard, 2) for heard in rig.all(Heard)] == [(0, 3)]


def test_one_clock_at_a_time():
    rig = started()
    ticks(rig, 30)
    rig.send(Beat())
    assert "midi clock is in charge" in rig.last(Problem).text and rig.last(Heard).beat == 1


def test_a_keyboard_that_merely_ticks_gives_way():
    rig = Rig()
    ticks(rig, 30)
    rig.send(Beat())
    assert rig.last(Status).detail == "osc clock" and ticks(rig, 48) == []


@pytest.mark.parametrize(("coast", "beats"), [(None, 6), (4, 8)])
def test_osc_beats_are_only_invented_on_request(coast, beats):
    rig = Rig(coast=coast)
    for gap in (1, 1, 1, 1, 1, 3):
        rig.send(Beat(), gap)
    assert [forecast.beat for forecast in rig.all(Forecast)] == list(range(beats))
