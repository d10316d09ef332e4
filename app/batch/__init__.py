"""Long runs: work shared among processes or machines, kept as it is done, and totalled."""
