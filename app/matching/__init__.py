"""Records against the user's own tables: who paid, and what was issued. It follows reading, and changes no value."""
