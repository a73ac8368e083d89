"""Assessing recordings and corpora."""
