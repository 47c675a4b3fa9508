"""Finds a Chromium for the browser tests. As a program, has Playwright fetch one if need be."""

import shutil
import subprocess
import sys

NAMES = ("chromium", "chromium-browser", "google-chrome")
HOW_TO_GET_ONE = (
    "The browser tests need Chromium. Put one on PATH (on Debian: apt-get install chromium), "
    "or run: .venv/bin/playwright install --with-deps chromium"
)


def on_path():
    return next(filter(None, map(shutil.which, NAMES)), None)


def fetch():
    command = [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]
    try:
        subprocess.run(command, capture_output=True, timeout=300, check=True)
    except subprocess.SubprocessError:
        print(HOW_TO_GET_ONE)


if __name__ == "__main__" and not on_path():
    fetch()
