"""Running a server: health, metrics, logs and diagnosis."""
