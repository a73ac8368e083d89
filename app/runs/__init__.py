"""Discovery runs and their clusters."""
