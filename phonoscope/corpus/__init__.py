"""Reading corpora in the layouts that researchers keep them in."""
