"""Search the book's text for the entries' terms."""
