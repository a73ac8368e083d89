"""From posteriorgrams to clusters, groups and candidates (Mao et al. 2018, sections 4 and 6)."""
