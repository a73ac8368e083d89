"""Reviewing candidates, and publishing those accepted as an extended phoneme set (L2-EPS)."""
