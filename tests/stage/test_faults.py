"""What a player would take for a fault of the page."""

import os
import signal
import time

from playwright.sync_api import expect

from pages import SCRIPTS, play, press, recorded, until
from support import TRAM, names


def test_beats_that_nobody_played_are_not_scored(stage, open_page):
    daemon = stage("--tempo", 400, "--count-in", 0)
    page = open_page(daemon.url)
    press(page, "Start")
    daemon.wait("/pulse", 12)
    expect(page.locator("#place")).not_to_have_text("–")
    expect(page.locator("#score")).to_have_text("")
    press(page, "Stop")
    press(page, "New tune")
    expect(page.locator("#place")).to_have_text("–")
    chords = names(TRAM) * 2 + names(TRAM)[:8]
    chords[-4:] = ["Db:maj"] * 4
    play(daemon, chords + ["-"] * 40)
    expect(page.locator("#source")).to_have_text("following the form")
    expect(page.locator("#hits .miss")).not_to_have_count(0)


def test_a_chord_held_after_stop_is_shown(stage, open_page):
    daemon = stage("--count-in", 0)
    page = open_page(daemon.url)
    press(page, "Start")
    for key in "adg":
        page.keyboard.down(key)
    daemon.wait("/pulse", 2)
    press(page, "Stop")
    for key in "adg":
        page.keyboard.up(key)
    expect(page.locator("#chord")).to_have_class("old")
    page.wait_for_timeout(500)
    for key in "sfh":
        page.keyboard.down(key)
    expect(page.locator("#chord")).to_have_text("Dm")
    expect(page.locator("#chord")).not_to_have_class("old")
    daemon.send("/chord", "F#7")
    expect(page.locator("#chord")).to_have_text(["F♯7"])


def test_panic_lets_go_of_the_pianos_keys(stage, open_page):
    page = open_page(stage().url, SCRIPTS / "level-meter.js")
    page.keyboard.down("Shift")
    for name in ("C4", "E4", "G4", "B4"):
        page.get_by_label(name).click(position={"x": 30, "y": 70})
    expect(page.locator("#piano [aria-pressed=true]")).to_have_count(4)
    until(page, lambda: page.evaluate("loudness()") > 0.01)
    page.keyboard.press("Escape")
    expect(page.locator("#piano [aria-pressed=true]")).to_have_count(0)
    page.wait_for_timeout(700)  # far sooner than they would die away
    assert page.evaluate("loudness()") < 0.001


def test_every_key_has_a_letter_that_plays_it_and_shift_is_explained(stage, open_page):
    page = open_page(stage().url)
    expect(page.get_by_text("Hold Shift")).to_be_visible()
    keys = page.locator("#piano button").all()
    assert len(keys) >= 25
    for key in keys:
        page.keyboard.down(letter := key.inner_text().lower())
        expect(key).to_have_attribute("aria-pressed", "true")
        page.keyboard.up(letter)


def test_buttons_behave_as_buttons(stage, open_page, tmp_path):
    take = tmp_path / "take.jsonl"
    page = open_page(stage("--record", take).url)
    for name in ("New tune", "Tap"):
        page.get_by_role("button", name=name).click(button="right")
    page.get_by_role("button", name="Start").dispatch_event("click")
    page.get_by_role("button", name="Stop").press("Space")
    page.get_by_role("button", name="Start").press("Enter")
    page.get_by_role("button", name="Beat one").dispatch_event("click")
    page.evaluate("document.activeElement.blur()")
    press(page, "Tap")
    press(page, "New tune")
    page.keyboard.press("Space")
    expected = ["start", "stop", "start", "downbeat", "tap", "reset", "tap"]
    until(page, lambda: len(recorded(take, "Button")) >= len(expected))
    assert [row[2] for row in recorded(take, "Button")] == expected


def test_a_chord_just_after_its_beat_is_not_taken_for_laying_out(stage, open_page):
    daemon = stage()
    page = open_page(daemon.url)
    play(daemon, names(TRAM) * 2)
    expect(page.locator("#place-name")).to_have_text("Bar of the form")
    page.evaluate(
        "window.said = new Set(); new MutationObserver(() => said.add(source.textContent))"
        ".observe(source, { childList: true })"
    )
    for beat, chord in enumerate(names(TRAM)[:12]):
        daemon.send("/chord")
        daemon.send("/beat", beat % 4 + 1)
        time.sleep(0.03)
        daemon.send("/chord", chord)
        time.sleep(0.37)
    assert "following the form" not in page.evaluate("[...said]")
    play(daemon, ["-"] * 4)
    until(page, lambda: "following the form" in page.evaluate("[...said]"))


def test_a_hosts_fermata_is_shown_as_one(stage, open_page):
    daemon = stage()
    page = open_page(daemon.url)
    play(daemon, ["C"] * 4)
    daemon.send("/hold", 1)
    daemon.wait("/status", "waiting for clock", "the osc clock went quiet")
    page.wait_for_timeout(200)
    expect(page.locator("#health")).to_have_text("holding")
    expect(page.locator("#notice")).to_have_text("")
    expect(page.get_by_role("button", name="Start")).to_be_disabled()


def test_a_frozen_daemon_is_lost_until_it_thaws(stage, open_page):
    daemon = stage()
    page = open_page(daemon.url)
    os.kill(daemon.process.pid, signal.SIGSTOP)
    try:
        expect(page.locator("#health")).to_have_text("daemon lost")
        for _ in range(50):
            assert page.locator("#health").inner_text() == "daemon lost"
            page.wait_for_timeout(100)
    finally:
        os.kill(daemon.process.pid, signal.SIGCONT)
    expect(page.locator("#health")).to_have_text("waiting for clock")


def test_the_latest_error_stays_until_it_is_put_right(jam, open_page):
    daemon = jam()
    page = open_page(daemon.url)
    error = page.locator("#notice.error")
    daemon.send("/cue", "Nonesuch")
    play(daemon, ["C"] * 4)
    expect(error).to_contain_text("Nonesuch")
    daemon.send("/cue", "Kettle")
    expect(page.locator("#title")).to_have_text("Kettle Blues")
    assert not error.count()
    for number in range(48):
        daemon.send("/chord", f"Xx{number}")
    while "more errors" not in daemon.wait("/error")[1]:
        pass
    page.wait_for_timeout(200)
    expect(error).to_contain_text("Xx47")
    daemon.send("/chord", "C")
    expect(error).to_have_count(0)
    daemon.send("/nonsense")
    press(page, "Dismiss")
    expect(error).to_have_count(0)
