"""The data folder and what lives in it."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from lendwright.errors import SetupError


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def find(cls) -> "Home":
        if named := os.environ.get("LENDWRIGHT_HOME"):
            return cls(Path(named).expanduser().resolve())
        if os.geteuid() == 0:
            return cls(Path("/var/lib/lendwright"))
        data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
        return cls(Path(data, "lendwright").resolve())

    @property
    def settings_file(self) -> Path:
        return self.path / "lendwright.toml"

    @property
    def demo_file(self) -> Path:
        """The demo's own settings. That it exists marks the folder as a demo's."""
        return self.path / "demo.toml"

    @property
    def key_file(self) -> Path:
        return self.path / "secret_key"

    @property
    def postgres(self) -> Path:
        return self.path / "postgres"

    @property
    def uploads(self) -> Path:
        return self.path / "uploads"

    @property
    def backups(self) -> Path:
        return self.path / "backups"

    @property
    def is_demo(self) -> bool:
        return self.demo_file.exists()

    def create(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise SetupError(
                f"LENDWRIGHT_HOME: cannot use {self.path} as the data folder ({error.strerror})."
            ) from None

    def secret_key(self) -> str:
        """Made once. Linking a finished file lets processes that start together agree on it."""
        if not self.key_file.exists():
            self.create()
            with NamedTemporaryFile("w", dir=self.path) as fresh, suppress(FileExistsError):
                fresh.write(secrets.token_urlsafe(50))
                fresh.flush()
                os.fsync(fresh.fileno())
                os.link(fresh.name, self.key_file)
        return self.key_file.read_text().strip()
