import pytest

from forechord.engine.book.book import Book
from forechord.engine.events import (
    Beat,
    Button,
    ChordChange,
    ClockMessage,
    CountIn,
    Cue,
    Forecast,
    Heard,
    LinkSync,
    Metre,
    MidiClock,
    Problem,
    Settled,
    Status,
    Tempo,
    Wake,
)
from support import KETTLE, TRAM, Rig, leading

START = MidiClock(ClockMessage.START)


def ticks(rig, count):
    """The numbers, from 1, of the ticks on which a beat sounded."""
    sounded = []
    for tick in range(1, count + 1):
        before = len(rig.all(Forecast))
        rig.send(MidiClock(ClockMessage.TICK), 1 / 24)
        sounded += [tick] * (len(rig.all(Forecast)) - before)
    return sounded


def started(**settings):
    rig = Rig(**settings)
    rig.send(START)
    return rig


@pytest.mark.parametrize("bpm", [40, 120, 320, 50_000])
def test_beats_fall_on_ticks_1_25_and_49(bpm):
    assert ticks(started(period=60 / bpm), 49) == [1, 25, 49]


@pytest.mark.parametrize("played", [0, 200])
def test_song_position(played):
    rig = started()
    ticks(rig, played)
    for event in (
        MidiClock(ClockMessage.STOP),
        MidiClock(ClockMessage.SONG_POSITION, 24),
        MidiClock(ClockMessage.CONTINUE),
    ):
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
        rig.send(MidiClock(ClockMessage.TICK), 1e-4)
    assert ticks(rig, 24) == [13]


def test_coasting_ends():
    rig = started()
    ticks(rig, 60)
    rig.wait(100)
    assert rig.last(Heard).beat == 10 and rig.last(Status).state == "waiting for clock"


def test_a_stop_is_not_a_dropout():
    rig = started()
    ticks(rig, 60)
    rig.send(MidiClock(ClockMessage.STOP))
    assert ticks(rig, 60) == []
    rig.wait(8)
    assert [status.state for status in rig.all(Status)] == ["playing", "waiting for clock"]
    rig.send(MidiClock(ClockMessage.CONTINUE))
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
        rig.engine.handle(Button.PING, rig.engine.due + 0.003)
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
    rig.send(Button.START)
    rig.wait(1)
    assert rig.last(Heard).period == 1


def test_taps_are_beats_and_the_clock_runs_on():
    rig = Rig(period=0.7)
    for gap in (0, 1, 1.04, 0.96):
        rig.send(Button.TAP, gap)
    assert len(rig.all(Forecast)) == 4
    rig.wait(4.5)
    assert len(rig.all(Forecast)) == 8
    rig.send(Button.STOP)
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


def test_one_of_two_ticking_inputs_is_in_charge():
    """A piano ticks at 120 throughout, and a DAW plays sixteen beats at 100."""
    piano = [(tick / 48, MidiClock(ClockMessage.TICK, 0, "Piano")) for tick in range(48 * 16)]
    daw = [(3.004 + tick / 40, MidiClock(ClockMessage.TICK, 0, "DAW")) for tick in range(24 * 16)]
    ends = [(2.99, MidiClock(ClockMessage.START, 0, "DAW"))]
    ends += [(12.59, MidiClock(ClockMessage.STOP, 0, "DAW"))]
    rig = Rig(period=1)
    for time, event in sorted(piano + daw + ends, key=lambda item: item[0]):
        rig.send(event, 100 + time - rig.time)
    assert rig.positions() == [1, 2, 3, 4] * 4
    assert rig.last(Heard).period == pytest.approx(0.6)


def test_one_device_may_start_the_ticks_of_another():
    rig = Rig()
    rig.ticks(30, "Drum machine")
    rig.send(MidiClock(ClockMessage.START, 0, "Foot switch"))
    rig.ticks(24 * 8, "Drum machine")
    assert rig.positions() == [1, 2, 3, 4] * 2


@pytest.mark.parametrize("start", [START, Button.START, Button.TAP, Beat()])
def test_a_cue_outlives_idle_ticks(start):
    rig = Rig(Book([KETTLE, TRAM]), count_in=0)
    rig.ticks(60)
    rig.send(Cue("tram"))
    rig.ticks(130, chords=KETTLE.labels)
    rig.send(start)
    rig.ticks(14)
    first = [forecast for forecast in rig.all(Forecast) if forecast.beat == -1][-1]
    assert list(first.labels) == TRAM.labels[:8]
    assert leading(rig.last(Heard), 2) == (0, 1)
    rig.engine.finish()
    assert rig.last(Settled).tune == TRAM.title


def test_start_after_a_cued_tune_was_played_begins_a_new_one():
    rig = Rig(Book([KETTLE, TRAM]))
    rig.send(Cue("tram"))
    rig.send(START)
    rig.ticks(24 * 16, chords=TRAM.labels)
    rig.send(START)
    rig.ticks(30)
    assert rig.last(Settled).beat == 0 and rig.last(Settled).tune is None


@pytest.mark.parametrize("pause", [1, 20])
def test_idle_ticks_do_not_take_over_between_tunes(pause):
    rig = Rig()
    for _ in range(8):
        rig.send(Beat())
        rig.ticks(24)
    rig.ticks(24 * pause)
    rig.send(Button.RESET)
    rig.ticks(24 * 12)
    assert rig.beats() == []


def test_ticks_that_begin_after_another_clock_has_finished_do():
    rig = Rig()
    rig.send(Beat())
    rig.send(Button.RESET, 20)
    rig.ticks(48)
    assert rig.positions() == [1, 2]


@pytest.mark.parametrize("joined_at", [1, 5, 11, 13, 23])
def test_beat_one_sets_the_phase_of_a_clock_that_was_joined(joined_at):
    rig = Rig()
    rig.ticks(24 * 4 - joined_at)
    one = rig.time
    rig.send(Button.DOWNBEAT, -0.004)
    rig.time = one
    rig.ticks(24 * 5)
    rig.engine.finish()
    beats = rig.all(Settled)[-4:]
    assert [beat.position for beat in beats] == [2, 3, 4, 1]
    assert [beat.time - one for beat in beats] == pytest.approx([0.5, 1, 1.5, 2])


def test_beat_one_leaves_the_phase_of_a_clock_that_was_started():
    rig = started()
    rig.ticks(24 * 2 + 5)
    rig.send(Button.DOWNBEAT)
    assert ticks(rig, 24) == [20] and rig.positions() == [1, 2, 1, 2]


@pytest.mark.parametrize("latency", [0, 20, 100, -20])
@pytest.mark.parametrize("stops", [False, True])
def test_a_loop_in_a_daw_gains_no_beat(latency, stops):
    jump = [MidiClock(ClockMessage.SONG_POSITION, 0)]
    if stops:
        jump = [MidiClock(ClockMessage.STOP), *jump, MidiClock(ClockMessage.CONTINUE)]
    rig = started(latency=latency)
    for _ in range(3):
        rig.ticks(24 * 8)
        for event in jump:
            rig.send(event)
    rig.ticks(24 * 7 + 12)
    assert rig.positions() == [1, 2, 3, 4] * 8
    assert [heard.bar for heard in rig.beats()] == ([1] * 4 + [2] * 4) * 4


def link(rig, first, beats, playing=False):
    """Reads a session at 120 five times a beat."""
    for fifth in range(5 * beats):
        rig.send(LinkSync(first + fifth / 5 + 0.1, 120, playing))
        rig.time += 0.1


def test_link_stops_when_told_and_comes_in_again_on_the_bar_line():
    rig = Rig(clock="link")
    link(rig, 0, 6)
    rig.send(Button.STOP)
    link(rig, 6, 3)
    assert rig.positions() == [2, 3, 4, 1, 2, 3] and rig.last(Status).detail == "stopped"
    rig.send(Button.START)
    link(rig, 9, 5)
    assert rig.positions()[6:] == [1, 2] and not rig.all(Problem)


def test_link_follows_the_sessions_transport():
    rig = Rig(clock="link")
    link(rig, 0, 4, playing=True)
    link(rig, 4, 6, playing=False)
    assert len(rig.beats()) == 4
    link(rig, 10, 4, playing=True)
    assert rig.positions()[4:] == [1, 2]


def test_link_follows_a_new_metre():
    rig = Rig(clock="link")
    link(rig, 0, 7)
    rig.send(Metre(3))
    link(rig, 7, 7)
    assert rig.positions()[-5:] == [beat % 3 + 1 for beat in range(9, 14)]


def tap(rig, bpm, count):
    """Returns the position that is showing just after each tap."""
    shown = []
    for number in range(count):
        rig.send(Button.TAP, 60 / bpm / rig.period * (number > 0))
        shown.append(rig.last(Heard).position)
    return shown


def test_a_tapped_tempo_is_kept_through_stop_and_start_and_can_be_tapped_again():
    rig = Rig(period=1)
    tap(rig, 80, 4)
    rig.send(Button.STOP, 1)
    rig.send(Button.START, 1)
    rig.wait(6)
    assert 60 / rig.last(Heard).period == pytest.approx(80)
    tap(rig, 90, 4)
    rig.wait(1)
    assert 60 / rig.last(Heard).period == pytest.approx(90) and not rig.all(Problem)


@pytest.mark.parametrize(("old", "new"), [(120, 80), (140, 70), (140, 66), (70, 140), (200, 70)])
@pytest.mark.parametrize("rest", [0, 4])
def test_taps_at_a_new_tempo_are_successive_beats(old, new, rest):
    if rest == 0 and old > 2.4 * new:
        rest = 8  # so long a gap in a run of taps is a rest
    rig = Rig(period=60 / old)
    tap(rig, old, 4)
    rig.wait(1 + rest)
    assert tap(rig, new, 4) == [1, 2, 3, 4]
    rig.wait(1.1 * old / new)
    assert rig.last(Heard).position == 1 and 60 / rig.last(Heard).period == pytest.approx(new)


def test_taps_on_each_downbeat_only_correct_the_phase():
    rig = Rig()
    tap(rig, 120, 5)
    for _ in range(3):
        rig.send(Button.TAP, 4.05)
    assert rig.positions() == [1, 2, 3, 4] * 4 + [1]
    assert rig.engine.due == pytest.approx(rig.time + 0.5)


def test_a_tap_after_stop_is_a_fresh_start():
    rig = Rig(period=1)
    tap(rig, 100, 3)
    rig.send(Button.STOP, 0.1)
    rig.wait(1.4)
    assert tap(rig, 100, 4) == [1, 2, 3, 4]
    assert [60 / heard.period for heard in rig.beats()[3:]] == pytest.approx([100] * 4)


def forecasts_since(rig, mark):
    return [out.beat for out in rig.outputs[mark:] if type(out) is Forecast and not out.revision]


@pytest.mark.parametrize("seconds", [5.2, 6.2, 60.2])
@pytest.mark.parametrize("told", [True, False])
def test_a_freeze_gives_no_burst_and_keeps_the_place(seconds, told):
    rig = Rig(clock="internal", count_in=0)
    rig.wait(0)
    rig.wait(0.25)
    for label in TRAM.labels * 2 + TRAM.labels[:5]:
        rig.send(ChordChange(label))
        rig.wait(1)
    mark, beat = len(rig.outputs), 132 + int(2 * seconds + 0.75)
    if told:
        rig.freeze(seconds)
    else:
        rig.time += seconds
        rig.engine.handle(Wake(), rig.time)
    assert forecasts_since(rig, mark) == ([] if told else [beat])
    rig.send(ChordChange(TRAM.labels[(beat + 1) % 64]), 0.5)
    rig.wait(0.5)
    assert leading(rig.last(Heard), 2) == (beat + 1, (beat + 1) % 4 + 1)
    assert list(rig.last(Forecast).labels) == (TRAM.labels * 5)[beat + 2 : beat + 10]


def test_a_machine_that_slept_for_a_year_keeps_the_bar_line():
    rig = Rig(clock="internal", count_in=0)
    rig.wait(0)
    rig.wait(2)
    rig.freeze(365 * 86_400 + 0.5)  # whole bars and one beat
    rig.wait(1)
    assert rig.positions() == [1, 2, 4]


@pytest.mark.parametrize("kept", [0, 100, 24 * 60])
def test_midi_clock_is_reckoned_through_a_freeze_whatever_the_driver_kept(kept):
    rig = started()
    rig.ticks(24 * 9 + 6)
    mark = len(rig.outputs)
    rig.freeze(30, *[MidiClock(ClockMessage.TICK)] * kept)
    rig.time += 0.01
    rig.ticks(24 * 2)
    assert forecasts_since(rig, mark) == [70, 71]
    assert rig.positions()[-2:] == [3, 4]


@pytest.mark.parametrize("coast", [0, 4])
def test_of_beats_that_piled_up_only_the_last_is_answered(coast):
    rig = Rig(coast=coast)
    for _ in range(6):
        rig.send(Beat(), 1)
    mark = len(rig.outputs)
    rig.freeze(6, *[Beat()] * 12)
    assert forecasts_since(rig, mark) == [17] and rig.last(Heard).position == 2


@pytest.mark.parametrize(
    ("senders", "reports"),
    [("ab" * 8, 1), ("aab" * 5, 1), ("abacadaeafag", 1), ("abcdefghijkl", 0), ("aaaabbbbcccc", 0)],
    ids=["two", "at two tempos", "one and one-shots", "one-shots", "restarts"],
)
def test_two_senders_of_beats_are_reported_once(senders, reports):
    rig = Rig()
    for sender in senders:
        rig.send(Beat(source=sender), 0.5)
    assert len(rig.all(Problem)) == reports and len(rig.beats()) == len(senders)


def test_the_transport_gives_the_grid_ahead_and_how_sure_it_is():
    rig = started(latency=20)
    transport = rig.engine.transport
    assert transport.grid is None
    one = rig.time
    rig.ticks(24 * 2 + 6)
    assert transport.grid.time_of(8) == pytest.approx(one + 4 - 0.02)
    assert transport.pulse.sureness == 1
    rig.wait(2)
    assert 0 < transport.pulse.sureness < 1
