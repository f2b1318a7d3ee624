"""The check stage: resolve references, and verify citations, examples and reviews."""
