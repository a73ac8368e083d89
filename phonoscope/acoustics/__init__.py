"""From audio to alignments and posteriorgrams."""
