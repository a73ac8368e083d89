"""Comparing a student with a teacher (Lee, Zhang and Glass, 2013)."""
