"""The Chamfer distance, computed for 64 glyphs at a time."""
