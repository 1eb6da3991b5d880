"""The band, as the page sounds it."""

import base64
import random
import socket
import threading
import time
from contextlib import contextmanager, suppress
from queue import Queue
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from forechord import offline
from forechord.engine.events import NoteOut
from forechord.engine.grid import Pulse
from pages import SCRIPTS, press, until

RENDERED, METER = SCRIPTS / "rendered-audio.js", SCRIPTS / "level-meter.js"
RATE = 48000


def delay_all(source, target, jitter):
    chance, queue = random.Random(0), Queue()

    def deliver():
        with suppress(OSError):
            for due, data in iter(queue.get, None):
                time.sleep(max(due - time.perf_counter(), 0))
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    threading.Thread(target=deliver, daemon=True).start()
    with suppress(OSError):
        while data := source.recv(65536):
            queue.put((time.perf_counter() + chance.uniform(0, jitter), data))
    queue.put(None)


@contextmanager
def uneven_network(url, jitter):
    """Gives a link to the same page, on which all that goes either way is held up at random."""

    def relay():
        with suppress(OSError):
            while True:
                near, _ = door.accept()
                far = socket.create_connection(("127.0.0.1", urlsplit(url).port))
                for ends in ((near, far), (far, near)):
                    ends[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=delay_all, args=(*ends, jitter), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as door:
        threading.Thread(target=relay, daemon=True).start()
        yield f"http://127.0.0.1:{door.getsockname()[1]}/"


def page_clock(page):
    """What to add to the page's seconds to get ours, found without the page's own help."""
    trips = []
    for _ in range(60):
        before, there = time.perf_counter(), page.evaluate("performance.now()") / 1000
        trips.append((before - there, time.perf_counter() - there))
    earliest, latest = zip(*trips)
    return (max(earliest) + min(latest)) / 2


def onset_near(samples, seconds):
    """The sharpest rise in the treble within a tenth of a second."""
    first = round((seconds - 0.1) * RATE)
    energy = np.cumsum(np.diff(samples[first - 480 : first + 9600 + 480].astype(float)) ** 2)
    at = np.arange(480, 9600 + 480 - 144)
    after, before = energy[at + 144] - energy[at], energy[at] - energy[at - 480]
    return (first + np.argmax(after / (before + 1e-6))) / RATE


@pytest.mark.parametrize("jitter", [0, 0.03])
def test_the_count_in_and_the_band_are_on_the_beat(jam, open_page, tmp_path, jitter):
    take = tmp_path / "take.jsonl"
    daemon = jam("--cue", "Kettle", "--loop", "1-4", "--choruses", 1, "--record", take)
    with uneven_network(daemon.url, jitter) as url:
        page = open_page(url, RENDERED)
        expect(page.locator("#sound")).to_have_text("Sound on")
        page.wait_for_timeout(1500)
        press(page, "Start")
        daemon.wait("/status", "waiting for clock", "stopped", seconds=20)
        to_ours = page_clock(page)
        origin = page.evaluate("soundCard.origin") / 1000 + to_ours
        sounded = page.evaluate("soundCard.notes")
        samples = np.frombuffer(base64.b64decode(page.evaluate("soundCard.samples()")), np.float32)
    outputs = list(offline.replay(take, print))
    beats = [x.time - origin for x in outputs if isinstance(x, Pulse) and x.beat <= 16]
    errors = [onset_near(samples, beat) - beat for beat in beats]
    assert errors == pytest.approx([0] * (4 + 17), abs=0.005)
    assert 0.2 < np.abs(samples).max() < 0.9
    # Each note is sounded once, though the page is told of it many times.
    meant = sorted(x.time for x in outputs if isinstance(x, NoteOut) and x.velocity)
    assert sorted(start + to_ours for start, _ in sounded) == pytest.approx(meant, abs=0.005)


def test_a_note_that_turns_out_to_be_tied_is_not_struck_again(jam, open_page):
    page = open_page(jam().url, RENDERED)
    expect(page.locator("#sound")).to_have_text("Sound on")
    tell = """async ([start, length]) => (await import("/link.js"))
        .announce("notes", [["partner", 0, null, 60, 80, start, start + length]])"""
    page.wait_for_timeout(500)
    start = time.perf_counter() + 0.2
    for length in (0.3, 5):
        page.evaluate(tell, [start, length])
        page.wait_for_timeout(700)
    assert len(page.evaluate("soundCard.notes")) == 1


def loud(page):
    return until(page, lambda: page.evaluate("loudness()") > 0.05)


def quiet(page):
    return until(page, lambda: page.evaluate("loudness()") < 0.001)


def test_one_click_starts_the_sound_and_stop_ends_it(jam, open_page):
    page = open_page(jam().url, METER)
    press(page, "Start")
    expect(page.locator("#sound")).to_have_text("Sound on")
    assert loud(page)
    press(page, "Stop")
    assert quiet(page)


def test_only_the_chosen_page_sounds(jam, open_page):
    daemon = jam("--cue", "Kettle")
    first = open_page(daemon.url, METER)
    press(first, "Start")
    assert loud(first)
    second = open_page(daemon.url, METER)
    press(second, "Panic")
    expect(second.locator("#sound")).to_have_text("Sound elsewhere")
    daemon.wait("/pulse", 4)
    assert second.evaluate("loudness()") == 0
    press(second, "Sound elsewhere")
    assert loud(second) and quiet(first)
    press(second, "Sound on")
    assert quiet(second)
    expect(first.locator("#sound")).to_have_text("Sound off")


def test_the_band_falls_silent_when_the_daemon_goes_and_returns_with_it(stage, open_page):
    options = ("--band", "ballad", "--clock", "internal")
    daemon = stage(*options)
    page = open_page(daemon.url, METER)
    press(page, "Beat one")
    assert loud(page)
    daemon.process.kill()
    assert quiet(page)
    stage(*options)
    assert loud(page)


def test_a_page_with_no_band_asks_for_no_sound(stage, open_page):
    page = open_page(stage().url)
    press(page, "Start")
    expect(page.locator("#notice")).to_have_text("Play a chord.")
    expect(page.locator("#sound")).to_have_text("Sound off")
