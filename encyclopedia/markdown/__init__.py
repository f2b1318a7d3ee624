"""Compile the project's Markdown dialect, and render the compiled form as HTML, Markdown or plain text.

`compiler` is the entry point: `parser` and `rules/` produce tokens, the block and inline renderers turn them into a
`compiled_body` with slots, and `slot_renderer` fills the slots for a page. This file imports nothing, so that
rendering a cached body does not load markdown-it.
"""
