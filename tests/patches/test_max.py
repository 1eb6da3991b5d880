"""With no Max to run them, its patches are checked against its reference and the daemon."""

import json
from pathlib import Path

import pytest
from py2max import Patcher

import forechord_patches
from forechord.engine.events import Sustain
from forechord.ports.osc_in import read_packet
from forechord.ports.osc_packets import encode

FOLDER = Path(forechord_patches.__file__).parent / "max"
FILES = sorted(path.name for path in FOLDER.iterdir())
EXAMPLES = {"/beat": [1], "/metre": [3], "/keys": [60, 80], "/sustain": [127]}


def boxes(name):
    patcher = json.loads((FOLDER / name).read_text())["patcher"]
    return {item["box"]["id"]: item["box"] for item in patcher["boxes"]}, [
        item["patchline"] for item in patcher["lines"]
    ]


@pytest.mark.parametrize("name", FILES)
def test_objects_wiring_and_layout(name):
    ours = ("'forechord'", *("'dicy2.agent'", "'dicy2.server'") * ("dicy2" in name))
    assert [
        str(f)
        for f in Patcher.from_file(FOLDER / name).lint()
        if not any(known in str(f) for known in ours)
    ] == []
    found, cords = boxes(name)
    for cord in cords:
        assert cord["source"][1] < found[cord["source"][0]]["numoutlets"]
        assert cord["destination"][1] < found[cord["destination"][0]]["numinlets"]
    wired = {cord[end][0] for cord in cords for end in ("source", "destination")}
    assert {key for key, box in found.items() if box["maxclass"] != "comment"} == wired


def sent_for_controller(name, number, value):
    """Follows a controller along the cords, doing what each of these few objects does in Max."""
    found, cords = boxes(name)

    def onward(key, words):
        for cord in cords:
            if cord["source"] == [key, 0]:
                target, _ = cord["destination"]
                yield from received(target, words)

    def received(key, words):
        match found[key]["maxclass"], found[key]["text"].split():
            case "newobj", ["forechord"]:
                yield words
            case "newobj", ["prepend", address]:
                yield from onward(key, [address, *words])
            case "newobj", [">=", limit]:
                yield from onward(key, [int(word >= int(limit)) for word in words])
            case "message", numbers:
                yield from onward(key, list(map(int, numbers)))

    inputs = [key for key, box in found.items() if box.get("text") == f"ctlin {number}"]
    return [message for key in inputs for message in onward(key, [value])]


@pytest.mark.parametrize("name", ["forechord-keyboard.maxpat", "forechord-dicy2.maxpat"])
@pytest.mark.parametrize(
    ("number", "value", "down"),
    [(64, 0, False), (64, 1, False), (64, 63, False), (64, 64, True), (121, 0, False)],
)
def test_the_pedal_reaches_the_daemon_as_midi_means_it(name, number, value, down):
    (message,) = sent_for_controller(name, number, value)
    assert read_packet(encode(*message)) == (Sustain(down),)


@pytest.mark.parametrize("name", FILES)
def test_the_daemon_takes_every_message_and_sends_every_routed_reply(serve, name):
    daemon, texts = serve(), [box.get("text", "") for box in boxes(name)[0].values()]
    messages = [part.split() for text in texts if text.startswith("/") for part in text.split(",")]
    messages += [
        [text.split()[1], *EXAMPLES[text.split()[1]]]
        for text in texts
        if text.startswith("prepend /")
    ]
    for message in [*messages, ["/chord", "Xyz"], ["/beat"], ["/cue", "end"]]:
        daemon.send(*(int(word) if str(word).isdigit() else word for word in message))
    replies = []
    while "--book" not in str(reply := daemon.receive(5)):
        replies.append(reply)
    assert all("Xyz" in reply[1] for reply in replies if reply[0] == "/error")
    routed = {word for text in texts if text.startswith("route /") for word in text.split()[1:]}
    assert messages and routed <= {reply[0] for reply in replies}
