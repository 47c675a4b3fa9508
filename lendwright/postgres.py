"""The private PostgreSQL cluster: reachable only through a Unix socket in its own folder."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote


@dataclass(frozen=True)
class Cluster:
    folder: Path

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://lendwright@/{database}?host={quote(str(self.folder))}"

    def start(self, *options: str) -> None:
        data = self.folder / "data"
        if not data.exists():
            self.folder.mkdir(mode=0o700, exist_ok=True)
            if os.geteuid() == 0:
                shutil.chown(self.folder, "nobody")
            self._run(
                "initdb", "-D", data, "-U", "lendwright", "-E", "UTF8", "--locale=C.UTF-8", "-N"
            )
        flags = " ".join(f"-c {option}" for option in ("listen_addresses=", *options))
        log = self.folder / "log"
        self._run("pg_ctl", "-D", data, "-l", log, "-o", f"-k {self.folder} {flags}", "start")

    def stop(self) -> None:
        self._run("pg_ctl", "-D", self.folder / "data", "-m", "fast", "stop")

    def _run(self, program: str, *arguments: str | Path) -> None:
        binaries = subprocess.check_output(["pg_config", "--bindir"], text=True).strip()
        subprocess.run(
            [Path(binaries, program), *arguments],
            user="nobody" if os.geteuid() == 0 else None,
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
        )
