"""The search index: a record for each listed page, and the files that static/search.js reads."""
