"""The model: its file, and the copy that reads on a processor or a GPU."""
