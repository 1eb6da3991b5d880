"""With no Max to run them, its patches are checked against its reference and the daemon."""

import pytest
from py2max import Patcher

from forechord.engine.events import Sustain
from forechord.ports.osc_in import read_packet
from forechord.ports.osc_packets import encode
from patches.max_model import FOLDER, Patch, read
from support import replies_until

FILES = sorted(path.name for path in FOLDER.iterdir())
KEYBOARDS = ["forechord-keyboard.maxpat", "forechord-dicy2.maxpat"]
EXAMPLES = {"/beat": [1], "/metre": [3], "/keys": [60, 80], "/sustain": [127]}


def patchers(patcher):
    """A patch, and those inside it."""
    yield patcher
    for item in patcher["boxes"]:
        if "patcher" in item["box"]:
            yield from patchers(item["box"]["patcher"])


@pytest.mark.parametrize("name", FILES)
def test_objects_wiring_and_layout(name):
    ours = ("'forechord'", *("'dicy2.agent'", "'dicy2.server'") * ("dicy2" in name))
    for patcher in patchers(read(name)):
        findings = map(str, Patcher.from_dict(patcher).lint())
        assert [text for text in findings if not any(known in text for known in ours)] == []
        found = {item["box"]["id"]: item["box"] for item in patcher["boxes"]}
        cords = [item["patchline"] for item in patcher["lines"]]
        for cord in cords:
            assert cord["source"][1] < found[cord["source"][0]]["numoutlets"]
            assert cord["destination"][1] < found[cord["destination"][0]]["numinlets"]
        wired = {cord[end][0] for cord in cords for end in ("source", "destination")}
        assert wired == {
            key
            for key, box in found.items()
            if box["maxclass"] != "comment" and "coll_data" not in box
        }


def test_an_agents_note_has_an_outlet_after_the_released_ones():
    patch = Patch("forechord.maxhelp")
    box, said = patch.one("forechord"), []
    box.emit = lambda *output: said.append(output)
    for message in (
        ["/heard", 0, 1, "C:maj"],
        ["/status", "playing", ""],
        ["/key", "C", "major", 0.5],
        ["/note", "chords", 60, 90, 1, 12.5],
    ):
        patch.one("udpreceive").emit(0, message)
    assert said == [
        (0, ["C:maj"]),
        (4, ["playing", ""]),
        (5, ["/key", "C", "major", 0.5]),
        (6, ["chords", 60, 90, 1, 12.5]),
    ]


@pytest.mark.parametrize("name", KEYBOARDS)
def test_the_port_menu_steers_keys_and_pedal_and_releases_what_was_down(name):
    patch = Patch(name)
    menu, inputs = patch.find("umenu")[0], [patch.one("notein"), *patch.find("ctlin")]
    patch.find("button")[0].click()
    assert menu.items == ["all", "Stage Piano", "Loop 1"]
    assert [box.take()[-1] for box in inputs] == [["all"]] * 3
    patch.one("udpsend").take()
    menu.receive(0, [1])
    patch.one("notein").spread([60, 80, 1])
    assert [box.take() for box in inputs] == [[["Stage Piano"]]] * 3
    assert patch.one("udpsend").take() == [["/panic"], ["/keys", 60, 80]]


@pytest.mark.parametrize("name", KEYBOARDS)
@pytest.mark.parametrize(
    ("number", "value", "down"),
    [(64, 0, False), (64, 1, False), (64, 63, False), (64, 64, True), (121, 0, False)],
)
def test_the_pedal_reaches_the_daemon_as_midi_means_it(name, number, value, down):
    patch = Patch(name)
    patch.one("udpsend").take()
    patch.one(f"ctlin {number}").spread([value, 1])
    (message,) = patch.one("udpsend").take()
    assert read_packet(encode(*message)) == (Sustain(down),)


@pytest.mark.parametrize("name", FILES)
def test_the_daemon_takes_every_message_and_sends_every_routed_reply(serve, name):
    daemon, texts = serve(), [item["box"].get("text", "") for item in read(name)["boxes"]]
    messages = [part.split() for text in texts if text.startswith("/") for part in text.split(",")]
    messages += [
        [text.split()[1], *EXAMPLES[text.split()[1]]]
        for text in texts
        if text.startswith("prepend /")
    ]
    for message in [*messages, ["/chord", "Xyz"], ["/beat"], ["/cue", "end"]]:
        daemon.send(*(int(word) if str(word).isdigit() else word for word in message))
    *replies, _ = replies_until(daemon, lambda reply: "--book" in str(reply))
    assert all("Xyz" in reply[1] for reply in replies if reply[0] == "/error")
    routed = {word for text in texts if text.startswith("route /") for word in text.split()[1:]}
    assert messages and routed - {"/note"} <= {reply[0] for reply in replies}  # it has no agent
