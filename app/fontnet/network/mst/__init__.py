"""Exact minimum spanning trees, with or without a distance matrix."""
