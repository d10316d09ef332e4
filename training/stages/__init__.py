"""What each stage of pretraining learns from, and its loss."""
