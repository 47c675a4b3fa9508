"""The reader that asks a language model. It is imported only once one is configured."""
