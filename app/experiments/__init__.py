"""The experiments of Lee et al."""
