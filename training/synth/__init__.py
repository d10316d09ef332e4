"""The generator of labelled fields and checks."""
