"""Pin citations, and track the cited text across edits."""
