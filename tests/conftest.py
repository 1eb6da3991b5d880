import os
import subprocess
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from dicy2_stand_in import StandIn
from forechord.client import Client
from forechord.ports import midi_backend
from support import eventually, free_port, program

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "fuzz", settings.get_profile("quick"), derandomize=False, max_examples=5000
)
settings.load_profile(os.environ.get("FORECHORD_FUZZ", "quick"))

MAY_SKIP = "real Dicy2 server"
_SERVER = f"forechord-test-{os.getpid()}"  # so that two test runs can share a machine


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if (
        report.skipped
        and os.environ.get("FORECHORD_NO_SKIPS")
        and MAY_SKIP not in report.longrepr[2]
    ):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    """Keeps the page's token and saved charts out of the real settings folder."""
    folder = tmp_path_factory.mktemp("settings")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    return folder / "forechord"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium"), args=["--disable-background-networking"]
        )


@pytest.fixture(scope="session")
def jack():
    """A JACK server of our own, with the dummy driver; gives mido's back end for it."""
    # Synchronous, so that a busy machine delays messages and does not drop them.
    command = [program("jackd"), "-n", _SERVER, "--sync", "--no-realtime"]
    command += ["-d", "dummy", "-r", "48000", "-p", "1024"]
    os.environ.update(
        JACK_NO_START_SERVER="1",
        JACK_NO_AUDIO_RESERVATION="1",
        JACK_DEFAULT_SERVER=_SERVER,
    )
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(
                lambda: subprocess.run([program("jack_lsp")], capture_output=True).returncode == 0
            )
            yield midi_backend.backend("jack")
        finally:
            server.terminate()


@pytest.fixture(params=["stand-in", "real"])
def ports(request):
    """Those on which a Dicy2 server listens and replies."""
    if request.param == "stand-in":
        with StandIn(free_port(), free_port()) as server:
            yield server.port, server.reply_port
    elif given := os.environ.get("FORECHORD_DICY2_PORTS"):
        yield tuple(map(int, given.split(",")))
    else:
        pytest.skip("needs a real Dicy2 server; set FORECHORD_DICY2_PORTS=4566,1233")


@pytest.fixture
def serve():
    """Starts real daemons, and stops them afterwards."""
    with ExitStack() as stack:
        yield lambda *options: stack.enter_context(Client(*map(str, options)))
