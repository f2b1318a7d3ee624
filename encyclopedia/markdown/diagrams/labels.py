"""Rewrite the parts of Mermaid labels that SVG text cannot express, or that the renderer would drop."""

import re

from encyclopedia.markdown.diagrams.messages import LESS_THAN_PLACEHOLDER
from encyclopedia.markdown.document import DocumentState
from encyclopedia.markdown.source_map import InlineSource
from encyclopedia.markdown.spans import FormulaSpan
from encyclopedia.tex.plain_text import convert_mathml_to_text

# Case matters, because `<U>` and `<S>` are type parameters.
_INLINE_TAGS = "a|b|big|center|code|em|font|i|kbd|mark|ol|s|small|span|strong|tt|u|ul"
_BLOCK_TAGS = "div|hr|li|p"
_TAG_END = r"(?:[ \t]++[\w-]++=[^<>\n]*+|[ \t]*+/?)>"
# One unbalanced tag makes the renderer drop every label, so only `<br>` reaches it. `<<` starts an annotation.
_LABEL_MARKUP = re.compile(
    rf"""\$\$(?P<tex>[^\n$]++)\$\$
    |<(?P<script_tag>su[bp])>(?P<script>[^<>\n]*+)</(?P=script_tag)>
    |(?<!<)(?P<line_break></?(?i:br){_TAG_END}|</(?:{_BLOCK_TAGS})>|<hr{_TAG_END})
    |(?<!<)(?P<formatting></?(?:{_INLINE_TAGS}|{_BLOCK_TAGS}){_TAG_END})
    |(?<!<)<(?=/?[a-zA-Z])|&?\#(?:60|lt);|&lt;""",
    re.X,
)
_SYNTAX_CHARACTER = re.compile(r"[^\w <\x80-\U0010ffff]|_")


def rewrite_labels(document: DocumentState, source: InlineSource) -> str:
    """Return the text of `source` with formulas and HTML as plain text. No line is added or removed."""

    def rewrite_markup(match: re.Match[str]) -> str:
        if match["line_break"] or match["formatting"]:
            return "<br>" if match["line_break"] else ""
        if match["tex"]:
            formula = FormulaSpan(*match.span("tex"), match.end(), False)
            return _escape_label(convert_mathml_to_text(document.render_formula(source, formula)[0]))
        if match["script_tag"]:
            script = match["script"] if match["script"].isalnum() else f"({match['script']})"
            return _escape_label(("_" if match["script_tag"] == "sub" else "^") + script)
        return LESS_THAN_PLACEHOLDER

    return _LABEL_MARKUP.sub(rewrite_markup, source.text)


def _escape_label(text: str) -> str:
    """Return `text` with its punctuation as Mermaid entities, which have the form `#40;`."""
    return _SYNTAX_CHARACTER.sub(lambda character: f"#{ord(character[0])};", text).replace("<", LESS_THAN_PLACEHOLDER)
