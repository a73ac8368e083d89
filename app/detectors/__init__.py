"""Detectors that users train on their own labels."""
