"""Looking after stored data: backups, erasure and clearing up."""
