"""The read stage: load the project, its books, git history, ledger and Lean sources into immutable values."""
