"""From pixels to scores: LeNet-5 and the replicated network."""
