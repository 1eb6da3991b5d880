"""What the first release wrote opens whole, and gives what it gave then."""

import json
import shutil

import pytest

from forechord.cli.serve import serve as serve_command
from forechord.formats.style import read_style
from forechord.formats.text_chart import parse_chart
from forechord.theory.alphabet import HARTE
from released.forecasts import HERE, SHIPPED_GOLDEN, forecasts
from support import forechord

GOLDEN = HERE / "golden"
TOLERANCE = 0.005  # processors and versions of onnxruntime round differently
TOLERANCE_IN_BYTES = 0.025


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def printed(*arguments):
    result = forechord(*arguments, cwd=HERE)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def assert_like(beats, golden):
    expected = json_lines(golden.read_text())
    assert len(beats) == len(expected)
    for beat, wanted in zip(beats, expected):
        wanted["confidence"] = pytest.approx(wanted["confidence"], abs=TOLERANCE)
        assert {key: beat[key] for key in wanted} == wanted


def test_a_fine_tuned_model_forecasts_as_it_did():
    assert_like(forecasts(HERE / "model.onnx"), GOLDEN / "model.jsonl")


def test_the_shipped_model_forecasts_as_it_did():
    """It rounds its layers' inputs to bytes, so on another processor a near tie may turn."""
    beats, expected = forecasts("recall"), json_lines(SHIPPED_GOLDEN.read_text())
    assert [beat["chord"] for beat in beats] == [wanted["chord"] for wanted in expected]
    steps = [
        step
        for beat, wanted in zip(beats, expected)
        for step in zip(
            beat["forecast"], wanted["forecast"], beat["confidence"], wanted["confidence"]
        )
    ]
    errors = [abs(chance - then) for chord, same, chance, then in steps if chord == same]
    assert len(errors) > 0.99 * len(steps) and max(errors) < TOLERANCE_IN_BYTES


def test_the_typed_tune_of_a_recording_replays_as_it_did():
    beats = json_lines(printed("replay", "take.jsonl", "--no-book", "--json"))
    assert_like(beats[:64], GOLDEN / "take.jsonl")


def test_every_tune_of_a_recording_replays_under_every_clock():
    tunes = []
    for beat in json_lines(printed("replay", "take.jsonl", "--json")):
        if beat["beat"] == 0:
            tunes.append([])
        tunes[-1].append(beat["chord"])
    typed, waltz, midi_clock, internal_clock, taps = tunes
    assert len(typed) == 64 and len(waltz) == 25
    assert " ".join(chord.split(":")[0] for chord in waltz[:24:3]) == "E C Gb B E G F B"
    assert (midi_clock, internal_clock, taps) == (["G:maj"] * 4, ["D:min7"] * 4, ["A:7"] * 4)
    assert "Moth Waltz: 25 beats" in printed("replay", "take.jsonl")


def test_a_chart_plays_out_as_it_did():
    chart = parse_chart((HERE / "charts" / "slate-stairs.txt").read_text("utf-8"))
    bars = [" ".join(HARTE[label] for label in bar) for bar in chart.bars]
    assert [chart.title, *bars] == (GOLDEN / "slate-stairs.txt").read_text().splitlines()


def test_a_style_keeps_its_counts_and_harmonises_as_it_did():
    style, golden = read_style(HERE / "style.npz"), json.loads((GOLDEN / "style.json").read_text())
    assert {name: rows.sum(0).tolist() for name, rows in style.tables.items()} == golden["sums"]
    options = ["low-tide.mid", "--style", "style.npz", "--json"]
    # Cremo's method uses the style's counts alone, and no shipped network.
    beats = json_lines(printed("harmonise", *options, "--method", "cremo"))
    assert " ".join(beat["chord"] for beat in beats) == golden["cremo"]
    assert len(json_lines(printed("harmonise", *options))) == 32


def test_a_config_starts_the_daemon_that_it_describes(serve, tmp_path):
    folder = shutil.copytree(HERE, tmp_path / "gig")
    daemon = serve("--config", folder / "gig.toml")
    assert daemon.printed(r"(\d+) tunes in the book") == "3"
    assert daemon.printed("stage page: (.*)").startswith("http://127.0.0.1:")
    assert daemon.printed("recording to (.*)") == str(folder / "gig.jsonl")
    for title in ("Moth Waltz", "Low Tide", "Slate Stairs"):
        daemon.send("/next")
        assert daemon.wait("/tune", title)
    daemon.send("/beat", 1, "Ebmaj7")
    assert daemon.wait("/notes", 0) and daemon.wait("/heard", 0, 1, "Ebmaj7")
    daemon.__exit__()
    settings = json_lines((folder / "gig.jsonl").read_text())[0]["settings"]
    assert settings["model"] == str(folder / "model.onnx")
    assert settings["style"] == str(folder / "style.npz")
    expected = {"alphabet": 85, "clock": "osc", "tempo": 96, "metre": 3, "count_in": 2}
    expected |= {"latency": -12.5, "coast": 0, "rootless": True}
    assert {name: settings["engine"][name] for name in expected} == expected


def test_a_config_for_hardware_means_what_its_options_mean():
    def parsed(*words):
        return serve_command.make_context("serve", list(words)).params

    words = """--midi-in Nord --midi-in virtual --midi-out synth --midi-channel 3
        --midi-backend jack --role melody=ch2 --role bass=belowC3
        --control tap=soft --control reset=noteA0
        --dicy2 127.0.0.1:4566 --dicy2-replies 1233 --agent chords --agent-labels list
        --agent-types m7,7,maj7 --agent-spelling m7=min7 --no-agent-transpose --unsure shorten
        --unsure-below 0.25 --teach"""
    assert parsed("--config", str(HERE / "rig.toml")) == parsed(
        *words.split(), str(HERE / "low-tide.mid")
    )
