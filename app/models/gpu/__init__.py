"""The convolutional networks on a GPU, while the rest of reading stays on the processors."""
