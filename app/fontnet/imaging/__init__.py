"""Raster images: decoding, separating ink from background, and normalizing it to a glyph."""
