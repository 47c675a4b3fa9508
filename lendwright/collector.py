"""The garbage collector, made to run less often."""

import gc

# More than a page or a step allocates, so that most objects are gone before a collection looks.
YOUNG_OBJECTS = 20_000


def relax() -> None:
    """Call first: importing makes many objects and little garbage."""
    gc.set_threshold(YOUNG_OBJECTS)


def settle() -> None:
    """Call once the code is loaded, which no collection then needs to scan again."""
    gc.collect()
    gc.freeze()
    relax()
