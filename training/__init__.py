"""Training material, the generator, the training recipe and evaluation."""
