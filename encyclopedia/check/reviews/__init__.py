"""Hash what a review covers, and compare it with the stored review."""
