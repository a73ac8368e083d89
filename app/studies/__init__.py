"""Listening studies: design, monitoring and results."""
