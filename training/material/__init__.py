"""Handwriting and fonts for the generator, and where they come from."""
