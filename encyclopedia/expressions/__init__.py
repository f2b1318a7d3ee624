"""Parse and evaluate arithmetic in TeX. The package knows no subject: callers pass in the names and their values."""
