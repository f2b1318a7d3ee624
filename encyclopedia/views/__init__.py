"""The plan stage: build the view of each page from checked values."""
