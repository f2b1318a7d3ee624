"""Render a resolved bibliographic citation as author-year labels."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from encyclopedia.markdown.compiled_body import HTML, MARKDOWN, PLAIN
from encyclopedia.markdown.escaping import escape_markdown
from encyclopedia.markdown.links import build_relative_url, render_link
from encyclopedia.model.markup import BibliographicCitationView, BibliographyItem, Embed, ExampleView, ResolvedMarkup
from encyclopedia.model.words import format_word


def render_citation_labels(view: BibliographicCitationView, format_index: int, *, in_link: bool = False) -> str:
    """Render `view` in the format `format_index`. The result may contain the placeholders of its notes."""
    citation = view.citation
    notes = [note[format_index] for note in citation.notes]
    is_textual = citation.form in ("textual", "bare")
    parts = [] if is_textual else [notes[0]]
    for index, (cited, item) in enumerate(zip(citation.keys, view.items, strict=True)):
        prefix, suffix = notes[0] if is_textual and index == 0 else "", notes[index + 1]
        if item is None:
            parts += [prefix, _render_unknown_key(cited.key, format_index), suffix]
        elif is_textual and item.year:
            locator, separator = (suffix, "") if index == len(view.items) - 1 else ("", suffix)
            if prefix or locator:
                year_link = _render_label(item.year, item, format_index, in_link)
                parts.append(f"{_escape_text(item.author_label, format_index)} ({prefix}{year_link}{locator})")
            else:
                parts.append(_render_label(f"{item.author_label} ({item.year})", item, format_index, in_link))
            parts.append(separator)
        else:
            label = {"full": item.label, "author": item.author_label, "year": item.year}[cited.label_part]
            parts += [prefix, _render_label(label or item.label, item, format_index, in_link), suffix]
    text = "".join(parts).strip()
    # LaTeX's tie before a citation is part of its source.
    space = "\xa0" if citation.source_text.startswith("~") else ""
    return space + (f"({text})" if citation.form == "parenthetical" else text)


def replace_citation_sources(text: str, views: Iterable[BibliographicCitationView]) -> str:
    """Replace the source of each of `views` with its labels in `text`, which is a summary, a sentence or a heading."""
    labels = {view.citation.source_text: render_citation_labels(view, PLAIN) for view in views}
    if not labels:
        return text
    sources = sorted(labels, key=len, reverse=True)
    complete_text = text.removesuffix("…")
    for source in sources:
        # The text may have been truncated at a space within a citation.
        start = complete_text.rfind(source.partition(" ")[0].rstrip(",;:"))
        remainder = complete_text[start:]
        if start >= 0 and source.startswith(remainder) and remainder not in labels:
            text = complete_text[:start].rstrip() + "…"
    pattern = "|".join(
        re.escape(source) if source[0] != "@" else rf"(?<!\w){re.escape(source)}(?!\w)" for source in sources
    )
    return re.sub(pattern, lambda match: labels[match[0]], text)


def iterate_citation_views(texts: Iterable[ResolvedMarkup]) -> Iterator[BibliographicCitationView]:
    """Yield the bibliographic citations in `texts`, including those in embedded texts and examples."""
    for text in texts:
        for value in text.slot_values:
            if type(value) is BibliographicCitationView:
                yield value
            elif type(value) is Embed or type(value) is ExampleView:
                yield from iterate_citation_views([value.text])


def list_cited_items(views: Iterable[BibliographicCitationView]) -> list[BibliographyItem]:
    """Return the distinct items of `views`, in order of first citation."""
    return list({item: None for view in views for item in view.items if item})


def _escape_text(text: str, format_index: int) -> str:
    return (
        escape(text, quote=False)
        if format_index == HTML
        else escape_markdown(text)
        if format_index == MARKDOWN
        else text
    )


def _render_label(label: str, item: BibliographyItem, format_index: int, in_link: bool) -> str:
    label = _escape_text(label, format_index)
    if format_index == PLAIN or in_link:
        return label
    url = build_relative_url("", "", "", item.id)
    return render_link(url, label, "", as_html=format_index == HTML, css_class="bibliography-link")


def _render_unknown_key(key: str, format_index: int) -> str:
    text = _escape_text(f"{key}?", format_index)
    if format_index == HTML:
        title = escape(format_word("text.unknown_key_title"))
        return f'<span class="unknown-key" title="{title}">{text}</span>'
    return f"**{text}**" if format_index == MARKDOWN else text
