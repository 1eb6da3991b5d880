import tracemalloc

import numpy as np
import pytest

from forechord.engine.events import Beat, Button, Device, Forecast, Heard, KeyNote, Status, Sustain
from forechord.theory.alphabet import HARTE, LABELS, chord_of, parse_label
from forechord.theory.voicings import close_voicing
from support import TRAM, Rig, corpus, labels, leading, names


def comp(rig, *voicings, beats=4, push=0.0):
    """Each voicing for a bar; returns the chord read at the end of each."""
    for voicing in voicings:
        rig.press(*voicing)
        rig.wait(push)
        for beat in range(beats):
            rig.send(Beat())
            rig.wait(1 - (push + 0.03) * (beat == beats - 1))
        rig.lift(*voicing)
        rig.wait(0.03)
    return rig.history()[beats - 1 :: beats]


@pytest.mark.parametrize(
    ("voicings", "chord"),
    [
        ([(43, 53, 59)], "G:7"),
        ([(55, 58, 63)], "Eb:maj"),
        ([(50, 53, 57, 60), (53, 57, 59, 64)], "G:7"),
        ([(38, 53, 60, 64), (43, 53, 59, 64), (36, 52, 59, 62)], "C:maj7"),
    ],
    ids=["missing fifth", "inversion", "rootless", "shells"],
)
def test_voicings(voicings, chord):
    assert comp(Rig(), *voicings)[-1] == chord


def test_block_chords_are_what_they_are_whatever_was_expected():
    rig = Rig()
    rig.play(TRAM.beats * 2)
    rig.play([(None, *beat[1:]) for beat in TRAM.beats[:8]])
    order = np.random.default_rng(0).permutation(np.arange(1, LABELS)).tolist()
    rig.outputs.clear()
    comp(rig, *([p + 12 * (x % 3) for p in close_voicing(x)] for x in order), beats=1)
    assert rig.history()[-len(order) :] == [HARTE[label] for label in order]


def test_inversions_keep_their_notes():
    voicings = [[*close_voicing(x)[1:], close_voicing(x)[0] + 12] for x in range(1, LABELS, 5)]
    for voicing, name in zip(voicings, comp(Rig(), *voicings, beats=2), strict=True):
        assert chord_of(parse_label(name)).pitch_classes == {pitch % 12 for pitch in voicing}


def test_a_stride_chord_stands_on_its_bass():
    rig = Rig()
    for hand in [(38,), (53, 57, 60), (45,), (53, 57, 60)]:
        rig.send(Beat())
        rig.press(*hand)
        rig.wait(0.6)
        rig.lift(*hand)
        rig.wait(0.4)
    assert rig.history()[1:] == ["D:min7"] * 3


def test_a_bass_line_may_pass_under_a_voicing_and_spell_a_plain_chord():
    rig, voicing = Rig(), (52, 59, 62)  # over the G, these are a plain G6
    for hands in [(48, *voicing), (48,), (43, *voicing), (43,)] * 2:
        rig.send(Beat())
        rig.press(*hands)
        rig.wait(0.95)
        rig.lift(*hands)
        rig.wait(0.05)
    assert rig.history() == ["C:maj7"] * 8


@pytest.mark.parametrize("bpm", [40, 90, 180, 320])
@pytest.mark.parametrize("push", [0.34, 0.5])
def test_a_pushed_chord_belongs_to_the_next_beat(bpm, push):
    rig = Rig(period=60 / bpm)
    comp(rig, (38, 53, 60, 64), (43, 53, 59, 64), (36, 52, 59, 62), push=push)
    assert rig.history() == ["D:min7"] * 4 + ["G:7"] * 4 + ["C:maj7"] * 4


def test_real_beat_times():
    from forechord_training.corpora.chords import weimar_rows

    files = sorted(corpus("weimar-jazz").rglob("*_beattrack.csv"))[::30]
    right = []
    for times in ([float(row["onset"]) for row in weimar_rows(file)][:64] for file in files):
        rig, held = Rig(period=1), []
        for beat, (time, label) in enumerate(zip(times, TRAM.labels)):
            pushed = beat > 3 and beat % 4 == 0
            steps = [(time, [Beat()])]
            if close_voicing(label) != held:
                notes = [KeyNote(p, 0) for p in held] + [
                    KeyNote(p, 80) for p in close_voicing(label)
                ]
                steps.append(
                    (time - (time - times[beat - 1]) / 3 if pushed else time + 0.02, notes)
                )
                held = close_voicing(label)
            for when, sent in sorted(steps, key=lambda step: step[0]):
                for event in sent:
                    rig.engine.handle(event, when)
        right += [a == b for a, b in zip(rig.history(), names(TRAM))]
    assert np.mean(right) > 0.99


def test_the_forecast_goes_out_on_the_beat_and_is_revised():
    rig = Rig()
    comp(rig, (48, 52, 55))
    rig.send(Beat())
    assert leading(rig.last(Forecast), 2) == (4, 0)
    rig.wait(0.05)
    rig.press(54, 58, 61)
    rig.wait(0.1)
    assert leading(rig.last(Forecast), 2) == (4, 1) and rig.last(Heard).label == labels("F#")[0]


@pytest.mark.parametrize(
    ("keys", "gap", "read_at"),
    [
        ((54, 58, 61), 0, 1.5),
        ((54, 58, 61, 64), 1, 4.5),
        ((54, 58, 61), 5.5, 12),
        ((42, 58), 4, 12),
    ],
    ids=["at once", "down a cable", "rolled", "two keys"],
)
def test_a_chord_is_read_just_after_its_last_key_or_12_ms_after_its_first(keys, gap, read_at):
    """The rig's unit is a millisecond."""
    rig = Rig(period=0.001)
    rig.send(Beat())
    first_key, before = rig.time + 0.05, rig.last(Heard)
    rig.wait(50)
    for number, pitch in enumerate(keys):
        rig.send(KeyNote(pitch, 80), gap if number else 0)
    rig.wait(read_at - 0.1 - 1000 * (rig.time - first_key))
    assert rig.last(Heard) is before
    rig.wait(0.2)
    assert rig.last(Heard).source == "keys"


def test_the_first_key_of_a_legato_chord_is_not_read_with_the_last_chord():
    rig = Rig(period=0.001)
    for pitch in (48, 52, 55):
        rig.send(KeyNote(pitch, 80))
    rig.wait(200)
    rig.send(Beat())
    rig.wait(50)
    before = rig.last(Forecast)
    rig.send(KeyNote(45, 80))
    rig.wait(11)
    assert rig.last(Forecast) is before
    rig.wait(2)
    assert rig.last(Forecast) is not before


def test_laying_out_in_a_known_form_carries_on():
    rig = Rig()
    comp(rig, *map(close_voicing, TRAM.labels[::2] * 2), beats=2)
    rig.play([(None, *beat[1:]) for beat in TRAM.beats])
    assert rig.history()[-64:] == names(TRAM)


@pytest.mark.parametrize("event", [Button("panic"), Device("Keys", False)])
def test_held_notes_clear(event):
    rig = Rig()
    rig.send(Sustain(True))
    rig.press(48, 52, 55)
    rig.send(Beat())
    rig.send(event, 0.5)
    rig.wait(1.5)
    rig.press(54, 58, 61)
    rig.send(Beat())
    assert leading(rig.last(Heard), 3) == (1, 2, labels("F#")[0])
    assert (rig.last(Status).state == "device lost") == isinstance(event, Device)


def test_playing_on_after_the_beat_has_stopped_does_not_fill_memory():
    rig = Rig()
    comp(rig, (48, 52, 55))
    rig.send(Beat())
    rig.send(Button.STOP)

    def memory_after(notes):
        for number in range(notes):
            for velocity in (80, 0):
                rig.send(KeyNote(60 + number % 12, velocity), 0.2)
                rig.engine.prepare()
        own = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*listening*")])
        return sum(trace.size for trace in own.traces)

    tracemalloc.start()
    try:
        before, after = memory_after(100), memory_after(100)
    finally:
        tracemalloc.stop()
    assert after - before < 20_000
