"""The syntax of the dialect, one construct per module. `markdown.parser` lists the rules in order.

A rule has markdown-it's signature. It returns whether it matched, and emits no tokens if `silent` is true.
"""
