"""A scratch Redis that keeps nothing, so that each restart loses its queue."""

import shutil
import subprocess
import time
from pathlib import Path

from lendwright.errors import SetupError


class Redis:
    def __init__(self, home: Path) -> None:
        self._socket = home / "redis.sock"
        self._process: subprocess.Popen[bytes] | None = None
        self.url = f"redis+socket://{self._socket}"

    def start(self) -> None:
        program = shutil.which("redis-server")
        if not program:
            raise SetupError("--redis needs redis-server on the PATH.")
        self._socket.unlink(missing_ok=True)
        self._process = subprocess.Popen(
            [program, "--port", "0", "--unixsocket", self._socket, "--save", ""],
            cwd=self._socket.parent,
            stdout=subprocess.DEVNULL,
        )
        while not self._socket.exists():
            if self._process.poll() is not None:
                raise SetupError("The scratch Redis did not start.")
            time.sleep(0.02)

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
