"""Using an extended phoneme set (Mao et al. 2018, Table 4)."""
