"""Keyboards that come through the browser."""

import json
import time

import mido
import pytest
from playwright.sync_api import expect

from forechord.stage.commands import Commands
from forechord.stage.room import MOST_KEYBOARDS, Room
from forechord.stage.shelf import Shelf
from forechord.stage.viewer import Viewer
from pages import SCRIPTS, press, recorded, until
from support import eventually

WEB_MIDI, METER = SCRIPTS / "web-midi.js", SCRIPTS / "level-meter.js"
ON, OFF, CONTROL = 0x90, 0x80, 0xB0


def send(page, *data, name="Piano", ago=0):
    page.evaluate("([name, data, ago]) => midi(name, data, ago)", [name, data, ago])


def plug(page, name="Piano"):
    page.evaluate("plug", name)
    expect(page.locator("#health")).to_contain_text(name)
    expect(page.locator("#health")).not_to_contain_text("unplugged")


def test_plugging_playing_and_unplugging(jam, open_page, tmp_path):
    take = tmp_path / "take.jsonl"
    page = open_page(jam("--record", take).url, WEB_MIDI, METER)
    press(page, "Panic")
    expect(page.locator("#sound")).to_have_text("Sound on")
    plug(page)
    send(page, CONTROL, 64, 127)
    for pitch in (50, 57, 60, 65):
        send(page, ON, pitch, 90)
    expect(page.locator("#chord")).to_have_text("Dm7")
    assert until(page, lambda: page.evaluate("loudness()") > 0.05)
    page.evaluate("unplug", "Piano")
    expect(page.locator("#health")).to_contain_text("Piano: unplugged")
    until(page, lambda: [row[3] for row in recorded(take, "KeyNote")] == [90] * 4 + [0] * 4)
    until(page, lambda: [row[2] for row in recorded(take, "Sustain")] == [True, False])
    plug(page)
    for pitch in (55, 59, 62, 65):
        send(page, ON, pitch, 90)
    expect(page.locator("#chord")).to_have_text("G7")
    page.close()
    eventually(lambda: sum(row[3] == 0 for row in recorded(take, "KeyNote")) == 8)


def test_a_note_has_the_keyboards_own_time(jam, open_page, tmp_path):
    take = tmp_path / "take.jsonl"
    page = open_page(jam("--record", take).url, WEB_MIDI)
    plug(page)
    page.wait_for_timeout(1500)
    page.evaluate("midi('Piano', [144, 60, 90], 80), midi('Piano', [144, 64, 90], 30)")
    until(page, lambda: len(recorded(take, "KeyNote")) == 2)
    first, second = (row[0] for row in recorded(take, "KeyNote"))
    assert second - first == pytest.approx(0.05, abs=0.01)


def test_roles_and_pedals_are_those_of_the_command_line(jam, open_page, tmp_path):
    take = tmp_path / "take.jsonl"
    daemon = jam("--record", take, "--role", "melody=ch2", "--control", "next=soft")
    page = open_page(daemon.url, WEB_MIDI)
    plug(page)
    send(page, ON + 1, 72, 90)
    send(page, CONTROL, 67, 127)
    expect(page.locator("#title")).to_have_text("Kettle Blues")
    assert until(page, lambda: recorded(take, "MelodyNote"))[0][2:4] == [72, 90]


def test_a_keyboard_that_the_daemon_also_hears_counts_once(jam, open_page, jack, tmp_path):
    take = tmp_path / "take.jsonl"
    with jack.open_output("out", virtual=True, client_name="Upright") as cable:
        daemon = jam("--midi-backend", "jack", "--midi-in", "Upright", "--record", take)
        page = open_page(daemon.url, WEB_MIDI)
        plug(page, "USB Device")
        page.evaluate("plug", "Other")
        for pitch in range(60, 68):
            for kind in ("note_on", "note_off"):
                message = mido.Message(kind, note=pitch)
                began, count = time.perf_counter(), len(recorded(take, "KeyNote"))
                cable.send(message)
                until(page, lambda count=count: len(recorded(take, "KeyNote")) > count)
                ago = 1000 * (time.perf_counter() - began)
                send(page, *message.bytes(), name="USB Device", ago=ago)
                page.wait_for_timeout(100)
            send(page, ON, pitch - 24, 70, name="Other")
        until(page, lambda: 43 in [row[2] for row in recorded(take, "KeyNote")])
    struck = [row[2] for row in recorded(take, "KeyNote") if row[3]]
    assert sorted(struck) == [*range(36, 44), *range(60, 68)]


def test_two_pages_on_one_machine_count_a_keyboard_once(jam, open_page, tmp_path):
    take = tmp_path / "take.jsonl"
    daemon = jam("--record", take)
    pages = [open_page(daemon.url, WEB_MIDI) for _ in range(2)]
    for page in pages:
        plug(page)
        send(page, ON, 60, 90)
    pages[0].close()
    until(pages[1], lambda: len(recorded(take, "KeyNote")) > 1)
    send(pages[1], ON, 62, 90)
    until(pages[1], lambda: len(recorded(take, "KeyNote")) > 2)
    assert [row[2:4] for row in recorded(take, "KeyNote")] == [[60, 90], [60, 0], [62, 90]]


def test_a_keyboard_too_many_does_not_silence_the_others(tmp_path):
    sent, room, viewer = [], Room(), Viewer(None)
    room.tell_daemon = lambda _kind, _time, keyboard, _data: sent.append(keyboard)
    commands = Commands(room, Shelf([], tmp_path))
    allowed = [f"Port {number}" for number in range(MOST_KEYBOARDS)]
    for keyboard in (*allowed, "One more", allowed[0]):
        commands.obey(viewer, json.dumps([None, "midi", keyboard, ON, 60, 90]))
    assert sent == [*allowed, allowed[0]]


def test_serve_leaves_keyboards_alone_until_asked(stage, open_page):
    page = open_page(stage().url, WEB_MIDI)
    page.evaluate("plug", "Piano")
    press(page, "Settings")
    expect(page.get_by_label("Use MIDI keyboards")).not_to_be_checked()
    expect(page.locator("#health")).not_to_contain_text("Piano")
    page.get_by_label("Use MIDI keyboards").check()
    expect(page.locator("#midi-state")).to_have_text("Hearing Piano.")


def test_a_keyboard_with_its_own_sound_can_be_left_silent(jam, open_page):
    page = open_page(jam().url, WEB_MIDI, METER)
    plug(page)
    press(page, "Settings")
    page.get_by_label("Sound my MIDI keyboard").uncheck()
    expect(page.locator("#sound")).to_have_text("Sound on")
    for pitch in (60, 64, 67):
        send(page, ON, pitch, 90)
    expect(page.locator("#chord")).to_have_text("C")
    page.wait_for_timeout(300)
    assert page.evaluate("loudness()") == 0
    page.get_by_label("Sound my MIDI keyboard").check()
    send(page, ON, 72, 90)
    until(page, lambda: page.evaluate("loudness()") > 0.01)


def test_a_browser_that_gives_no_midi_says_what_to_do(jam, open_page):
    page = open_page(jam().url)
    press(page, "Settings")
    expect(page.locator("#midi-state")).to_contain_text("--midi-in NAME")
