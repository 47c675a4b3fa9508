"""The demo's folder and settings. Its passwords are known, so it stays apart from real desks."""

import os

from lendwright.config import sources
from lendwright.config.addresses import is_loopback
from lendwright.config.home import Home
from lendwright.errors import SetupError
from lendwright.launcher.ports import free_port

SETTINGS = """\
# Written by `lendwright up --demo` at each start. This file marks the folder as a demo's.
[destinations.booking]
kind = "http"
url = "http://127.0.0.1:{port}"
timeout = 3
lookup = true
settles_within = 5
"""


def home_beside(home: Home) -> Home:
    """A folder that was named for it and is unused, or else one of its own."""
    if not os.environ.get("LENDWRIGHT_HOME"):
        return Home(home.path.with_name("lendwright-demo"))
    if home.is_demo:
        return home
    config = sources.load()
    has_data = home.postgres.exists() or home.key_file.exists()
    outside = config.destinations or config.mail or config.oidc
    is_real = has_data or outside or config.database_url or config.secret_key
    return Home(home.path / "demo") if is_real else home


def mark(home: Home) -> None:
    """Before anything can fail, or the next start would take what is left for a real desk."""
    home.create()
    home.demo_file.touch()


def configure(home: Home, web_port: int) -> int:
    """Make the sample booking service the system of record, and return its port."""
    port = free_port(0 if web_port == 8100 else 8100)
    home.demo_file.write_text(SETTINGS.format(port=port))
    return port


def require_loopback(host: str) -> None:
    if not is_loopback(host):
        raise SetupError(
            f"The demo's passwords are public, so it listens on loopback only, not on {host}."
        )
