"""Loaded by a real worker: at the fault point named in TRAP, it sends itself a signal, once."""

import os
import signal

from orchestration import faults

POINT, SIGNAL = os.environ["TRAP"].split()


def spring(name, **details):
    if name == POINT:
        faults.install(None)
        signal.raise_signal(signal.Signals[SIGNAL])


faults.install(spring)
