"""Keep comments, ignored notes and private remotes out of the site."""
