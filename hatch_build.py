"""Compiles the translations, and puts each folder of templates inside the app that needs it."""

import os
from io import BytesIO
from pathlib import Path
from typing import Any

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# A host project that installs only `orchestration` and `approvals` must find these, and no others.
PORTAL_TEMPLATES = {"approvals", "console", "shared"}


class BuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        for catalogue in root.glob("lendwright/locale/*/LC_MESSAGES/*.po"):
            with catalogue.open("rb") as source:
                write_mo(compiled := BytesIO(), read_po(source))
            # A desk that runs from this checkout must never meet half a file.
            fresh = root / f".{os.getpid()}.mo"
            fresh.write_bytes(compiled.getvalue())
            fresh.replace(catalogue.with_suffix(".mo"))
        if version == "editable":
            return
        for entry in (root / "templates").iterdir():
            app = "approvals" if entry.name in PORTAL_TEMPLATES else "lendwright"
            build_data["force_include"][str(entry)] = f"{app}/templates/{entry.name}"
