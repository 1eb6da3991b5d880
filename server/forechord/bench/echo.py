"""The floor: a bare UDP echo."""

import socket

if __name__ == "__main__":
    echo = socket.socket(type=socket.SOCK_DGRAM)
    echo.bind(("127.0.0.1", 0))
    print(f"listening on 127.0.0.1:{echo.getsockname()[1]}", flush=True)
    while True:
        echo.sendto(*echo.recvfrom(4096))
