"""Looking into a run: its map, clusters, tokens and speakers."""
