"""Clips for listening tests, and the tally of their votes (Mao et al. 2018, section 7)."""
