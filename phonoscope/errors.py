"""Failures whose message is written for the user."""


class PhonoscopeError(ValueError):
    """Something the user can put right. The message is one line and names the cause."""
