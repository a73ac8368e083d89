"""Researchers' accounts, sign-in and API tokens."""
