"""Building the default model and its native reference."""
