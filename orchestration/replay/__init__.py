"""The replay core: runs a workflow function against its journal, whatever stores it."""
