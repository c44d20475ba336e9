"""The whole service on one machine, with a private Postgres and Redis."""
