"""Retraining a model on its user's own checks."""
