"""Alembic's scripts. A released version is never edited."""
