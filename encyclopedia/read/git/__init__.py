"""Read repositories and their history."""
