"""Limits, errors and logs, which all routes share."""
