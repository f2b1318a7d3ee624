"""Render a callout as HTML, as a GitHub alert, and as plain text."""

from html import escape

from markdown_it.token import Token

from encyclopedia.markdown.compiled_body import RenderedFragment, format_word_placeholder
from encyclopedia.markdown.containers import indent_markdown

_GITHUB_ALERT_BY_CALLOUT_TYPE = {
    **dict.fromkeys(("tip", "hint", "success", "check", "done"), "TIP"),
    **dict.fromkeys(("warning", "attention"), "WARNING"),
    **dict.fromkeys(("caution", "danger", "error", "bug", "failure", "fail", "missing"), "CAUTION"),
    "important": "IMPORTANT",
}
STANDARD_CALLOUT_TYPES = frozenset(
    (
        *_GITHUB_ALERT_BY_CALLOUT_TYPE,
        *("note", "abstract", "summary", "tldr", "info", "todo", "question", "help", "faq", "example", "quote", "cite"),
    )
)


def render_callout(title_token: Token, title: RenderedFragment | None, content: RenderedFragment) -> RenderedFragment:
    """Return the callout that `title_token` starts. If `title` is None, the callout's type is its title."""
    callout_type, fold_marker = title_token.meta["callout_type"], title_token.meta["fold_marker"]
    title_html, title_markdown, title_plain = title or _create_default_title(callout_type)
    html, markdown, plain = content
    container_tag, title_tag = ("details", "summary") if fold_marker else ("div", "p")
    open_attribute = " open" if fold_marker == "+" else ""
    html = (
        f'<{container_tag} class="callout" data-callout="{escape(callout_type)}"{open_attribute}>\n'
        f'<{title_tag} class="callout-title">{title_html}</{title_tag}>\n{html}\n</{container_tag}>'
    )
    # GitHub supports five alert types, without titles and only at the top level.
    alert = _GITHUB_ALERT_BY_CALLOUT_TYPE.get(callout_type, "NOTE") if title_token.level == 1 else ""
    if (title_markdown if title else title_plain).upper() != alert:
        needs_tags = "*" in title_markdown or title_markdown.endswith("\\")
        bold_title = f"<b>{title_markdown}</b>" if needs_tags else f"**{title_markdown}**"
        markdown = f"{bold_title}\n\n{markdown}".rstrip("\n")
    markdown = indent_markdown(f"[!{alert}]\n{markdown}" if alert else markdown, "> ", "> ")
    return html, markdown, f"{title_plain}\n{plain}".rstrip("\n")


def _create_default_title(callout_type: str) -> RenderedFragment:
    """Return the title of a callout that has none. The catalog has a word for each of Obsidian's types."""
    title = callout_type.capitalize()
    word = format_word_placeholder(f"callout.{callout_type}") if callout_type in STANDARD_CALLOUT_TYPES else title
    return word, word, title
