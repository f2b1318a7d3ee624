"""Render inline tokens as HTML, Markdown and plain text."""

import re
from collections.abc import Callable
from html import escape

from markdown_it.token import Token

from encyclopedia import tex
from encyclopedia.markdown.bibliographic_citations import render_citation_token
from encyclopedia.markdown.compiled_body import RenderedFragment, SlotOptions, format_slot_placeholder
from encyclopedia.markdown.file_options import select_file_option
from encyclopedia.markdown.html_tags import render_html_tag
from encyclopedia.markdown.inline_renderer import InlineRenderer, OpenElement, split_image_size
from encyclopedia.markdown.math_tokens import render_math_token, render_reference_token
from encyclopedia.markdown.parser import ParserEnvironment, parse_inline
from encyclopedia.markdown.plain_annotations import ANNOTATED_ELEMENTS, annotate_plain_text
from encyclopedia.markdown.rules.tokens import get_token_span
from encyclopedia.markdown.source_map import InlineSource
from encyclopedia.markdown.spans import INLINE_SYNTAX_PATTERN, FormulaSpan
from encyclopedia.tex.lexer import has_trailing_backslash
from encyclopedia.tex.plain_text import convert_mathml_to_text

_ID_LIKE_TARGET = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)+")
# A single digit is a figure number, not a width.
_SIZE_ONLY_LABEL = re.compile(r"[1-9][0-9]{1,3}(?:x[0-9]{1,4})?")


def render_inline_tokens(renderer: InlineRenderer) -> None:
    """Parse `renderer.inline_source` and append its output. The caller then calls `finish_fragment`."""
    text, env = renderer.inline_source.text, renderer.document.env
    allows_citations = renderer.allows_bibliographic_citations and not renderer.link_depth
    for token in parse_inline(text, env, in_html=renderer.in_html, allows_citations=allows_citations):
        _HANDLERS_BY_TOKEN_TYPE[token.type](renderer, token)


def extract_plain_text(
    text: str, env: ParserEnvironment, *, placeholder: str = "", omit_annotations: bool = False
) -> str:
    """Return the inline Markdown `text` as plain text, without creating slots.

    A nonempty `placeholder` replaces each formula and code span. With it or `omit_annotations`, superscript, subscript
    and strikethrough are not marked.
    """
    if not INLINE_SYNTAX_PATTERN.search(text):
        return " ".join(text.split())
    return " ".join(
        _convert_tokens_to_text(
            parse_inline(text, env), text, env, placeholder, omit_annotations or bool(placeholder)
        ).split()
    )


def _convert_tokens_to_text(
    tokens: list[Token], text: str, env: ParserEnvironment, placeholder: str = "", omit_annotations: bool = False
) -> str:
    parts: list[str] = []
    open_annotations: list[tuple[str, int]] = []
    for token in tokens:
        name = token.meta["name"] if token.type == "html" else token.tag
        if name in ANNOTATED_ELEMENTS and not omit_annotations:
            if token.nesting >= 0 and not token.meta.get("is_end_tag"):
                open_annotations.append((name, len(parts)))
            elif open_annotations and open_annotations[-1][0] == name:
                annotate_plain_text(name, parts, open_annotations.pop()[1])
        match token.type:
            case "math":
                formula: FormulaSpan = token.meta["formula"]
                tex_source = text[formula.content_start : formula.content_end]
                parts.append(
                    placeholder
                    or convert_mathml_to_text(tex.render_mathml(tex_source, env.get("macros", ()), False)[0])
                )
            case "code_inline":
                parts.append(placeholder or token.content)
            case "wiki":
                target, fragment, label = _split_wikilink(token.content)
                parts.append(
                    extract_plain_text(label, env, placeholder=placeholder, omit_annotations=omit_annotations)
                    if label
                    else "".join(_derive_default_label(target, fragment))
                )
            case "image":
                parts.append(_convert_tokens_to_text(token.children or [], token.content, env, placeholder))
            case "tag":
                parts.append("#" + token.content)
            case "inline_footnote":
                parts.append(f" {token.content} ")
            case "softbreak" | "hardbreak":
                parts.append(" ")
            case "html":
                parts.append(" " if token.meta["name"] == "br" else "")
            case "text" | "text_special" | "literal" | "link" | "autolink" | "bibliography" | "equation_reference":
                parts.append(token.content)
    return "".join(parts)


def _render_text(renderer: InlineRenderer, token: Token) -> None:
    text = token.content
    html = escape(text, quote=False) if "&" in text or "<" in text or ">" in text else text
    renderer.append_output(html, text, renderer.escape_markdown_in_html(html) if renderer.in_html else "")


def _render_literal(renderer: InlineRenderer, token: Token) -> None:
    start, end = get_token_span(token)
    text, source = token.content, renderer.inline_source.text
    next_character = source[end : end + 1]
    if text == "$$" and source[start - 1 : start] in ("", "\n") and next_character in ("", "\n", "\\"):
        renderer.report_problem("invalid-tex", "this $$ has no partner, so the display is shown as text", start, end)
    if (
        text[0] in "$`"
        or (text == "<" and next_character not in " =0123456789")
        or (text == "]" and next_character in ("<", "["))
    ):
        renderer.replace_span(start, end, escape(text), "".join("\\" + character for character in text), text)
    else:
        renderer.append_output(escape(text), text)


def _render_line_break(renderer: InlineRenderer, token: Token) -> None:
    renderer.append_output("<br>\n" if token.type == "hardbreak" else "\n", " ")


def _render_open_token(renderer: InlineRenderer, token: Token) -> None:
    if token.map:
        renderer.replace_span(token.map[0], token.map[1], "", f"<{token.tag}>", "")
    attribute = f' data-color="{token.meta["color"]}"' if "color" in token.meta else ""
    renderer.append_output(f"<{token.tag}{attribute}>", "")
    renderer.push_element(OpenElement(token.tag, end_tag=f"</{token.tag}>"))


def _render_close_token(renderer: InlineRenderer, token: Token) -> None:
    if token.map:
        renderer.skip_span(token.map[0], token.map[1])
    while renderer.open_elements[-1].is_raw_html:
        renderer.close_element()
    renderer.close_element()
    if token.map and token.type != "link_close":
        renderer.append_output("", "", f"</{token.tag}>")


def _render_code_span(renderer: InlineRenderer, token: Token) -> None:
    start, end = get_token_span(token)
    source, text = renderer.inline_source.text[start:end], token.content
    display_text = text.replace("\\|", "|") if renderer.in_cell else text
    html, markdown = f"<code>{escape(display_text, quote=False)}</code>", source.replace("\n", " ")
    if ("/" in display_text or "\\" in display_text) and "\n" not in source:
        offset = start + (len(source) - len(text)) // 2
        slot = renderer.add_slot(
            SlotOptions("code", (html, markdown, display_text), display_text),
            display_text,
            "",
            offset,
            offset + len(text),
        )
        html = markdown = format_slot_placeholder(slot)
    renderer.replace_span(start, end, html, markdown, display_text)


def _split_wikilink(content: str) -> tuple[str, str, str]:
    r"""Return the target, fragment and label of a wikilink's `content`. In a table, the separator is `\|`."""
    address, separator, label = content.partition("|")
    target, _, fragment = (address.removesuffix("\\") if separator else address).partition("#")
    return target.strip(), fragment.strip(), label.strip()


def _derive_default_label(target: str, fragment: str, *, is_embed: bool = False) -> tuple[str, str]:
    """Return the label of a wikilink that has none, as the page name and the heading suffix."""
    if fragment and (option := select_file_option(target, fragment)) is not None:
        fragment = "" if is_embed else option
    page = target.rstrip("/").rpartition("/")[2].removesuffix(".md")
    heading = fragment.replace("#", " › ") if not fragment.endswith("#") else fragment
    return (page, f" › {heading}" if heading else "") if page else (heading or target, "")


def _render_wikilink(renderer: InlineRenderer, token: Token) -> None:
    start, end = get_token_span(token)
    target, fragment, label = _split_wikilink(token.content)
    if "$" in fragment or "`" in fragment or "*" in fragment:
        fragment = extract_plain_text(fragment, renderer.document.env)
    options = SlotOptions(token.type, (label, label, label), target)
    if token.type == "embed":
        label, options.size = split_image_size(label)
    if not label:
        page, options.heading_suffix = _derive_default_label(target, fragment, is_embed=token.type == "embed")
        options.label = renderer.escape_text(page + options.heading_suffix)
        options.prefers_title = "/" in target or bool(_ID_LIKE_TARGET.fullmatch(target))
    elif token.type == "embed" or renderer.in_html:
        options.label = renderer.escape_text(label)
    if token.type == "embed":
        renderer.append_embed_slot(options, fragment, start, end)
        return
    slot = renderer.add_slot(options, target, fragment, start, end)
    if label and not renderer.in_html and INLINE_SYNTAX_PATTERN.search(label):
        options.label = _render_wikilink_label(renderer, label, renderer.inline_source.text.rindex(label, start, end))
    renderer.skip_span(start, end)
    renderer.append_link_slot(slot, format_slot_placeholder(slot) if options.prefers_title else options.label[2])


def _render_wikilink_label(parent_renderer: InlineRenderer, label: str, offset: int) -> RenderedFragment:
    renderer = InlineRenderer(
        parent_renderer.document,
        InlineSource(label, parent_renderer.inline_source.get_document_offset(offset)),
        "line",
        in_cell=parent_renderer.in_cell,
    )
    renderer.link_depth = 1
    render_inline_tokens(renderer)
    html, markdown, plain = renderer.finish_fragment()
    return html, markdown + "\\" if has_trailing_backslash(markdown) else markdown, plain


def _render_link_open(renderer: InlineRenderer, token: Token) -> None:
    start, end = get_token_span(token)
    renderer.skip_span(start, start + 1)
    renderer.open_link(str(token.attrs["href"]), str(token.attrs.get("title", "")), start, end)


def _render_plain_link(renderer: InlineRenderer, token: Token) -> None:
    """Render an autolink, or a link whose label has no markup."""
    start, end = get_token_span(token)
    renderer.skip_span(start, end)
    renderer.open_link(token.meta["url"], "", start, end)
    html, markdown, plain = renderer.escape_text(token.content) if token.type == "autolink" else (token.content,) * 3
    renderer.append_output(html, plain, markdown)
    renderer.close_element()


def _render_image(renderer: InlineRenderer, token: Token) -> None:
    start, end = get_token_span(token)
    alt = " ".join(_convert_tokens_to_text(token.children or [], token.content, renderer.document.env).split())
    alt, size = split_image_size(alt) if "|" in alt or _SIZE_ONLY_LABEL.fullmatch(alt) else (alt, ("", ""))
    renderer.append_image(str(token.attrs["src"]), alt, str(token.attrs.get("title", "")), size, start, end)


def _render_footnote_reference(renderer: InlineRenderer, token: Token) -> None:
    start, end = get_token_span(token)
    if renderer.link_depth:
        renderer.replace_span(start, end, *renderer.escape_text(renderer.inline_source.text[start:end]))
        return
    if token.type == "footnote":
        placeholder = renderer.document.add_footnote_reference(token.content.casefold())
    else:
        placeholder = renderer.document.add_footnote_reference(renderer.inline_source.slice_span(start + 2, end - 1))
    renderer.replace_span(start, end, placeholder, placeholder, placeholder)


def _render_hashtag(renderer: InlineRenderer, token: Token) -> None:
    if not renderer.link_depth:
        renderer.document.tags[token.content] = None
    renderer.append_output("#" + token.content, "#" + token.content)


def _discard_token(renderer: InlineRenderer, token: Token) -> None:
    """Omit a comment or an unsafe element, and report the element or an unclosed comment."""
    start, end = get_token_span(token)
    renderer.skip_span(start, end)
    if token.type == "unsafe_html" and not token.meta["is_end_tag"]:
        hint = "write it in backticks to show it as code"
        renderer.report_problem(
            "unsafe-html", f"<{token.content}> is not allowed in Markdown, and was removed", start, end, hint
        )
    elif token.type == "comment" and not token.meta["is_closed"]:
        renderer.report_problem(
            "unclosed-comment", "this comment is never closed, so its paragraph ends here", start, start + 2
        )


_HANDLERS_BY_TOKEN_TYPE: dict[str, Callable[[InlineRenderer, Token], None]] = {
    **dict.fromkeys(("text", "text_special"), _render_text),
    **dict.fromkeys(("softbreak", "hardbreak"), _render_line_break),
    **dict.fromkeys(("em_open", "strong_open", "s_open", "mark_open"), _render_open_token),
    **dict.fromkeys(("em_close", "strong_close", "s_close", "mark_close", "link_close"), _render_close_token),
    **dict.fromkeys(("wiki", "embed"), _render_wikilink),
    **dict.fromkeys(("link", "autolink"), _render_plain_link),
    **dict.fromkeys(("footnote", "inline_footnote"), _render_footnote_reference),
    **dict.fromkeys(("unsafe_html", "comment"), _discard_token),
    "literal": _render_literal,
    "math": render_math_token,
    "equation_reference": render_reference_token,
    "code_inline": _render_code_span,
    "link_open": _render_link_open,
    "image": _render_image,
    "tag": _render_hashtag,
    "html": render_html_tag,
    "bibliography": lambda renderer, token: render_citation_token(renderer, token, render_inline_tokens),
}
