"""The explorer and its HTTP API. Only this package imports FastAPI."""
