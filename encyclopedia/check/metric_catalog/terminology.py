"""Terms that number parsing must know. This module has no imports, so using it does not load the catalog."""

# After these words, "negative" is part of a term and not a sign: "false negative 12" does not state -12.
NEGATIVE_TERM_PREFIXES = ("true", "false")
