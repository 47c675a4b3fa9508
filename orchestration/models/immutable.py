import pgtrigger


def append_only() -> pgtrigger.Trigger:
    """Evidence is never changed or deleted, whichever code path asks."""
    return pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete)
