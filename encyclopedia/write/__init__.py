"""The write stage, and all other output: the lock, the reviews, edited source files, PDFs and published commits."""
