"""Celery tasks. Each claims a job, calls the app, and publishes the result."""
