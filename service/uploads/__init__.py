"""From a request's files to their records."""
