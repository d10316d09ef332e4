"""Files, threads and the first run: what the rest needs of the machine."""
