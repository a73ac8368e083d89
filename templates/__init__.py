"""Jinja templates for pages, figures and LaTeX."""
