"""From files to a collection: finding fonts and glyph images, reading them, and storing them."""
