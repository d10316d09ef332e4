"""The record, and one table each of fields, flags, countries and options. Only the record needs pydantic."""
