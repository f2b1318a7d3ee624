"""Parse theorems from Lean source, and verify them by running Lean."""
