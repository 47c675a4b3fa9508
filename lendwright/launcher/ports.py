import errno
import socket
import time

from lendwright.errors import SetupError


def require_free(host: str, port: int) -> str:
    """Return the address to bind. granian would quietly share a port with another granian."""
    # The server of a launcher that was just killed needs a moment to let go.
    deadline = time.monotonic() + 2
    while True:
        try:
            with _listen(host, port) as listener:
                return listener.getsockname()[0]
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise SetupError(f"Cannot listen on {host} port {port}: {error}") from None
            if time.monotonic() > deadline:
                raise SetupError(
                    f"Port {port} is already in use on {host}. Choose another with --port."
                ) from None
            time.sleep(0.1)


def free_port(preferred: int = 0) -> int:
    try:
        listener = _listen("127.0.0.1", preferred)
    except OSError:
        listener = _listen("127.0.0.1", 0)
    with listener:
        return listener.getsockname()[1]


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family)
