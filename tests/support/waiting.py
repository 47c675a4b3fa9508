import time


def eventually(condition, timeout=120, every=0.05, explain=str):
    """The condition's first true value. Asks often at first, and then `every` seconds."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < timeout, f"Still not so after {timeout} s. {explain()}"
        time.sleep(min(0.02 + waited / 4, every))
    return value
