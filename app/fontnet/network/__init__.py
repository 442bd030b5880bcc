"""Chamfer distances, the minimum spanning tree, its clusters and its layout, on plain arrays."""
