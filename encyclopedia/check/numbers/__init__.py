"""Parse, match and format the numbers in text, and generate seeded ones."""
