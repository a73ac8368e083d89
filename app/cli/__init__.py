"""The phonoscope command."""
