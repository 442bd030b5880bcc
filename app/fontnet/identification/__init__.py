"""Font identification: from an image of text to the faces that draw it most alike."""
