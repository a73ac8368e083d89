"""What a listener meets."""
