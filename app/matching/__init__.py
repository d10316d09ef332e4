"""Records against the user's own tables: who paid, what for, and what was issued. It changes no value that was read."""
