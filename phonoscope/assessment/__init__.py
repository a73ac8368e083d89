"""Which words and phones were off, and what was said instead."""
