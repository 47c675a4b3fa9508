"""The desk's settings, from `lendwright.toml` in the data folder and from the environment."""
