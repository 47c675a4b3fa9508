"""Counting what really ran, in files, so that it works across processes."""

import asyncio
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Tally:
    folder: str

    def hit(self, name):
        """How many hits there have been, up to and including this one."""
        with Path(self.folder, name).open("ab", buffering=0) as file:
            file.write(b".")
            return file.tell()

    def __getitem__(self, name):
        file = Path(self.folder, name)
        return file.stat().st_size if file.exists() else 0

    async def reached(self, name):
        while not self[name]:
            await asyncio.sleep(0.005)
