"""From written words to phones."""
