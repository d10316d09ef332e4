"""The parts of a running server."""
