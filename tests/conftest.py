import os
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from forechord.client import Client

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


@pytest.fixture
def serve():
    """Starts real daemons, and stops them afterwards."""
    with ExitStack() as stack:
        yield lambda *options: stack.enter_context(Client(*map(str, options)))
