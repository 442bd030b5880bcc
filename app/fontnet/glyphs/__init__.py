"""Normalized glyphs and faces: their data model, encoding, geometry and typesetting."""
