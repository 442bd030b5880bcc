"""Recognition of one character: Han, Latin, or a symbol that the user has taught."""
