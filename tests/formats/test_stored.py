"""Our own formats: recordings, models, styles and config files."""

import json
from contextlib import suppress

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forechord import ForechordError, offline
from forechord.assembly import load_forecaster
from forechord.config import read_options
from forechord.engine import events
from forechord.formats.model import SHIPPED
from forechord.formats.recording import event_line, header_line, read_recording
from forechord.formats.style import find_style, read_style, style_bytes

FORMAT_1 = """\
{"forechord": "recording", "format": 1, "settings": {"model": "recall", "style": "jazz", "book": [], "set_list": null, "engine": {"alphabet": 169, "clock": "auto", "tempo": 120.0, "metre": null, "count_in": 1, "latency": 0.0, "coast": null, "rootless": false}}}
[10.0,"Beat",1,51]
[10.4,"KeyNote",60,80,false]
[10.5,"Beat",0,null]
"""  # noqa: E501


@pytest.mark.parametrize("alphabet", ["169", "169.0"])
def test_a_format_1_recording_replays_up_to_a_cut(tmp_path, alphabet):
    (tmp_path / "take").write_text(FORMAT_1.replace("169", alphabet) + '[11.0,"Be')
    settled = [
        out for out in offline.replay(tmp_path / "take", print) if isinstance(out, events.Settled)
    ]
    assert [(beat.beat, beat.position, beat.label) for beat in settled] == [(0, 1, 51), (1, 2, 51)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hello", "not a recording"),
        (FORMAT_1.replace('"format": 1', '"format": 3'), "upgrade"),
        (FORMAT_1.replace('"book"', '"fingerprints": [1], "book"'), "damaged settings"),
        (FORMAT_1.replace("169", "7"), "damaged settings"),
    ],
)
def test_bad_recordings_are_named(tmp_path, text, cause):
    (tmp_path / "take").write_text(text)
    with pytest.raises(ForechordError, match=cause):
        list(offline.replay(tmp_path / "take", print))


def test_a_format_1_recording_opens_with_any_latency_that_it_could_hold(tmp_path):
    (tmp_path / "take").write_text(FORMAT_1.replace('"latency": 0.0', '"latency": -1000'))
    outputs = offline.replay(tmp_path / "take", print)
    assert [out.time for out in outputs if isinstance(out, events.Settled)] == [10.0, 10.5]


def test_inputs_come_back_as_they_were_recorded(tmp_path):
    inputs = [
        events.Beat(1, None, "osc 127.0.0.1:5000"),
        events.KeyNote(60, 80, True, "Piano"),
        events.DrumHit(36, 90, "Pads"),
        events.MidiClock(events.ClockMessage.SONG_POSITION, 8, "DAW"),
        events.Button.TAP,
        events.Plan(3, (events.Sound(-0.5, 1.25, 60, 70),)),
        events.Wake(),
    ]
    lines = [event_line(time, event) for time, event in enumerate(inputs)]
    (tmp_path / "take").write_bytes(b"".join([header_line({}), *lines]))
    assert list(read_recording(tmp_path / "take", print).inputs) == list(enumerate(inputs))


VALUES = st.one_of(
    st.integers(-3, 200), st.floats(), st.text(max_size=3), st.none(), st.booleans(), st.just([])
)


@given(
    st.floats() | VALUES,
    st.sampled_from(["Beat", "Tempo", "Button", "MidiClock", "KeyNote", "x"]),
    st.lists(VALUES, max_size=3),
)
def test_any_line_is_read_or_named(tmp_path, time, name, values):
    (tmp_path / "take").write_text(FORMAT_1 + json.dumps([time, name, *values]) + "\n")
    named = []
    inputs = list(read_recording(tmp_path / "take", named.append).inputs)
    assert len(inputs) >= 3 and len(inputs) + len(named) == 4


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (None, "not a forechord model"),
        ({"format": 2}, "upgrade"),
        ({"kind": "keys"}, "'keys' model"),
        ({"kind": "multiscale"}, "damaged"),
    ],
)
def test_foreign_models_are_refused(tmp_path, change, cause):
    model = onnx.load(SHIPPED / "recall.onnx")
    manifest = json.loads(model.metadata_props[0].value)
    onnx.helper.set_model_props(
        model, {"forechord": json.dumps(manifest | change)} if change else {}
    )
    onnx.save(model, tmp_path / "m.onnx")
    with pytest.raises(ForechordError, match=cause):
        load_forecaster(str(tmp_path / "m.onnx"), 169)


@pytest.mark.parametrize("name", [path.name for path in SHIPPED.glob("*.onnx")])
def test_each_shipped_model_explains_itself(name):
    manifest = json.loads(onnx.load(SHIPPED / name).metadata_props[0].value)
    assert {"format", "labels", "data", "seed"} <= set(manifest)
    assert manifest["command"].startswith("forechord train") and "--holdout" in manifest["command"]


def test_a_style_with_impossible_counts_is_refused(tmp_path):
    jazz = find_style("jazz")
    (tmp_path / "s.npz").write_bytes(
        style_bytes(jazz.manifest, {**jazz.tables, "holds": np.full((1, 5), 999, np.int32)})
    )
    with pytest.raises(ForechordError, match="damaged"):
        read_style(tmp_path / "s.npz")


CONFIG_KEYS = st.sampled_from(["tempo", "book", "tempo", "book", "format", "x", "tempo.x", "[x]"])
CONFIG_VALUES = st.sampled_from(["1", "1.5", '"a"', '["a", 1]', "[[1]]", "{}", "true", "false", ""])


@given(st.dictionaries(CONFIG_KEYS, CONFIG_VALUES, min_size=1, max_size=2))
def test_any_config_is_read_as_a_command_line_or_refused(tmp_path, table):
    (tmp_path / "c.toml").write_text("".join(f"{key} = {value}\n" for key, value in table.items()))
    with suppress(ForechordError):
        options = read_options(tmp_path / "c.toml", ["tempo", "book"], ["book"])
        assert set(options) <= {"tempo", "book"}
        assert options.get("tempo") in (None, "1", "1.5", "a")
        assert type(options.get("book", [])) is list
