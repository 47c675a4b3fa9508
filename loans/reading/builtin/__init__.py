"""The reader that needs no model. `reader.py` lists its stages; its words are in `../words/`."""
