"""The garbage collector, in processes that run for good."""

import gc

# More than a page or a step allocates, so that most objects are gone before a collection looks.
YOUNG_OBJECTS = 20_000


def settle() -> None:
    """Call once the code is loaded, which no collection then needs to scan again."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
