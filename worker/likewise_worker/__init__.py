"""Celery workers that claim jobs from Postgres, score them and save the results."""
