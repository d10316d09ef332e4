"""The check reader: inputs, grammars, the pipeline and its records."""
