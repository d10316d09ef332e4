"""The review store: what was queued, and what people decided about it."""
