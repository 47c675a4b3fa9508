"""`python -m lendwright.launcher.tether MODULE ...` runs a module until its input closes.

The launcher holds the other end of that pipe, so its children end even if it is killed outright.
"""

import os
import runpy
import sys
import threading
from collections.abc import Callable
from functools import partial


def exit_after(wait: Callable[[], object]) -> None:
    def watch() -> None:
        wait()
        os._exit(1)

    threading.Thread(target=watch, name="tether", daemon=True).start()


if __name__ == "__main__":
    exit_after(partial(os.read, sys.stdin.fileno(), 1))
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__")
