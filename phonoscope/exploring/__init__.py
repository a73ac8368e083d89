"""Looking into a run: its tokens as columns, their map, and pictures of sound."""
