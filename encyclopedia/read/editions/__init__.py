"""Read the built HTML of the books' online editions, from local files only."""
