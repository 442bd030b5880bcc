"""The collection file: its SQLite schema, reading and writing it, and searching its faces."""
