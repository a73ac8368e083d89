"""Mispronounced words found by comparing a student with a teacher, after Lee et al. (2013)."""
