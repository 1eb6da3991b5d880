"""Started by the daemon with HOST PORT DAEMON_PORT. Lives until its standard input closes."""

import asyncio
import os
import signal
import sys
import threading

from forechord.stage.server import serve_page


def _exit_with_the_daemon() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


signal.signal(signal.SIGINT, signal.SIG_IGN)
if sys.platform != "win32":
    os.nice(5)
threading.Thread(target=_exit_with_the_daemon, daemon=True).start()
asyncio.run(serve_page(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
