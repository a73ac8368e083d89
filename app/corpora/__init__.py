"""Imported recordings with their speakers and tokens."""
