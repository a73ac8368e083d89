"""The FastAPI application, and what all its pages share."""
