"""Select the records of each entry: ledger rows, excerpts, results and theorems."""
