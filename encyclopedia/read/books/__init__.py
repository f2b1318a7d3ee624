"""Read a book's chapters, with one reader for each format."""
