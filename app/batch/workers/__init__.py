"""Processes that decode and read, on this machine or on a cluster."""
