"""Who may open the page, and what they may ask of it."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from forechord.client import Client
from forechord.stage.access import allowed, lasting_token
from forechord.stage.commands import Commands
from forechord.stage.room import Room
from forechord.stage.server import MOST_VIEWERS
from forechord.stage.shelf import Shelf
from forechord.stage.viewer import Viewer
from pages import press
from support import eventually, program

ON_A_NETWORK = """
import sys, urllib.request
from forechord.client import Client
with Client("--stage-listen", "0.0.0.0:9412") as daemon:
    print(link := daemon.printed("stage page: (.*)"))
    print(daemon.printed("(.*▄.*)"))
    print(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link).status)
"""


def test_another_site_cannot_drive_it(stage):
    stage()
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{stage.port}/live", origin="http://elsewhere.example", proxy=None)
    assert not allowed(
        "/live", {"Host": "elsewhere.example", "Origin": "http://elsewhere.example"}, None
    )


def test_any_other_address_needs_the_token(serve):
    url = serve("--stage", "--stage-listen", "127.0.0.2:0").printed(r"stage page: http(\S+)")
    assert url.endswith(f"/?token={lasting_token()}")
    with connect("ws" + url.replace("/?", "/live?"), proxy=None) as viewer:
        assert viewer.recv().startswith("{")
    with pytest.raises(InvalidStatus, match="403"):
        connect("ws" + url.replace("/?token=", "/live?token=x"), proxy=None)


def test_a_revoked_link_is_named_as_the_cause(stage, open_page, own_settings):
    address = ("--stage-listen", f"127.0.0.2:{stage.port}")
    own_settings.mkdir()
    (own_settings / "stage-token").write_text("a b&c+d#é")
    daemon = stage(*address)
    page = open_page(daemon.url)
    press(page, "Settings")
    expect(page.locator("#share-link")).to_have_text(daemon.url)
    assert page.get_by_alt_text("QR code").evaluate("image => image.naturalWidth") > 0
    daemon.process.kill()
    expect(page.locator("#health")).to_have_text("daemon lost")
    (own_settings / "stage-token").unlink()
    stage(*address)
    expect(page.locator("#health")).to_have_text("link refused")
    expect(page.locator("#notice")).to_contain_text("the one that forechord printed")


def test_a_page_too_many_says_so_and_gets_in_later(stage, browser):
    daemon = stage()
    with browser.new_page() as page:
        with ExitStack() as viewers:
            for _ in range(MOST_VIEWERS):
                link = f"ws://127.0.0.1:{stage.port}/live"
                viewers.enter_context(connect(link, proxy=None, close_timeout=0))
            page.goto(daemon.url)
            expect(page.locator("#health")).to_have_text("too many pages")
        expect(page.locator("#health")).to_have_text("waiting for clock")


def test_a_tablet_is_given_an_address_that_it_can_reach(own_settings):
    isolated = [program("unshare"), "--net", "--map-root-user"]
    if subprocess.run([*isolated, program("ip"), "link"], capture_output=True).returncode:
        pytest.skip("needs a network namespace")
    network = (
        "ip link set lo up; ip addr add 10.1.2.3/24 dev lo; "
        'ip route add default dev lo src 10.1.2.3; exec "$0" -c "$1"'
    )
    result = subprocess.run(
        [*isolated, "sh", "-c", network, sys.executable, ON_A_NETWORK],
        capture_output=True,
        text=True,
        timeout=60,
    )
    link, code, status = result.stdout.splitlines()
    assert link == f"http://10.1.2.3:9412/?token={lasting_token()}"
    assert len(code) > 25 and status == "200"


def test_jam_opens_the_browser(tmp_path, monkeypatch):
    opener = tmp_path / "browser"
    opener.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    os.chmod(opener, 0o755)
    monkeypatch.setenv("BROWSER", str(opener))
    with Client("--stage-listen", "0", program=("-m", "forechord", "jam")) as daemon:
        link = daemon.printed("stage page: (.*)")
        eventually(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text())
    assert (tmp_path / "opened").read_text().strip() == link


NAMES = "keys midi unplugged ping sound instrument search correct save tap cue level beat also"
VALUES = st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), st.text(), st.just([]))


@given(VALUES, st.sampled_from(NAMES.split()), st.lists(VALUES, max_size=4))
@example(None, "save", ["../a b/c"])
@example(None, "beat", [1])
@example(None, "also", ["notes"])
def test_no_command_upsets_the_server(tmp_path, time, name, arguments):
    sent, room = [], Room()
    room.tell_daemon = lambda *message: sent.append(message)
    room.sheet.update(
        {"title": "", "bars": [[1] * 4], "beat_length": 1, "layout": {}, "sections": []}
        | {"keys": [], "sureness": [1], "shift": 0}
    )
    room.enter(viewer := Viewer(None))
    Commands(room, Shelf(["A"], tmp_path)).obey(viewer, json.dumps([time, name, *arguments]))
    assert not [message for message in sent if message[2:3] in (("/beat",), ("/also",))]
    assert all(re.fullmatch(r"[\w-]+\.txt", path.name) for path in tmp_path.iterdir())
