"""Who may see and drive the page."""

import os
import secrets
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def lasting_token() -> str:
    """Kept between runs, so that a tablet reconnects by itself after a restart."""
    import click

    path = Path(click.get_app_dir("forechord"), "stage-token")
    if not path.exists() or not path.read_text().strip():
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(secrets.token_urlsafe(16))
    return path.read_text().strip()


def is_local(host: str) -> bool:
    return host in _LOOPBACK


def allowed(target: str, headers: Mapping[str, str], token: str | None) -> bool:
    host = headers.get("Host", "")
    if headers.get("Origin", f"http://{host}") != f"http://{host}":
        return False
    if token is None:
        # Another site can point its own name at 127.0.0.1, and so share our origin.
        return urlsplit(f"//{host}").hostname in _LOOPBACK
    given = parse_qs(urlsplit(target).query).get("token", [""])[0]
    return secrets.compare_digest(given.encode(), token.encode())
