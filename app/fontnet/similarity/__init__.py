"""Style descriptors of whole faces, and the search for similar fonts."""
