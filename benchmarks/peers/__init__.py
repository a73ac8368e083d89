"""Phonoscope beside the tools that a lab would use, in one run on the same cores."""
