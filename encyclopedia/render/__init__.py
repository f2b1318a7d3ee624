"""Render views to HTML, Markdown, search files and plots."""
