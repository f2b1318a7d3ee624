"""Render compiled markup as HTML, portable Markdown or plain text, replacing each slot with its resolved value."""

import re
from collections.abc import Callable
from functools import lru_cache
from html import escape

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.markdown import escaping
from encyclopedia.markdown.citation_labels import render_citation_labels
from encyclopedia.markdown.compiled_body import (
    HTML,
    ID_PREFIX_PLACEHOLDER,
    MARKDOWN,
    PLACEHOLDER_DELIMITER,
    PLAIN,
    SlotOptions,
    decode_blocks,
    unpack_body,
    unpack_plain_text,
)
from encyclopedia.markdown.file_options import IMAGE_SUFFIXES, MEDIA_ELEMENT_BY_EXTENSION
from encyclopedia.markdown.links import build_relative_url, render_image, render_link
from encyclopedia.markdown.words import escape_literals
from encyclopedia.model.markup import (
    BibliographicCitationView,
    BrokenLink,
    CitationView,
    Embed,
    ExampleView,
    FileLink,
    InertSlot,
    PageLink,
    ResolvedMarkup,
    SlotValue,
    WebLink,
)
from encyclopedia.model.record_words import OMISSION_SUFFIX, translate_record_text
from encyclopedia.model.words import fill_placeholders, format_word

_BLOCK_SEPARATORS = ("\n", "\n\n", "\n")
_EMPTY_PARAGRAPH = re.compile(r"<p>\s*(?:<br>\s*)?</p>")
_HEADING_TAG = re.compile(r"(</?h)([2-6])(?=[ >])")


class PageRenderOptions(Struct, frozen=True):
    """The current page's relative path to the site root, and its functions that render citations and examples."""

    root_path: str
    render_citation: Callable[[CitationView], str]
    render_example: Callable[[ExampleView, str], str]


def render_html(markup: ResolvedMarkup, page_options: PageRenderOptions, prefix: str = "") -> str:
    """Return `markup` as HTML in which every id starts with `prefix`."""
    return _render_markup(markup, page_options, prefix, HTML)


def render_markdown(markup: ResolvedMarkup, page_options: PageRenderOptions, prefix: str = "") -> str:
    """Return `markup` as Markdown with standard links, in which every id and footnote label starts with `prefix`."""
    return _render_markup(markup, page_options, prefix, MARKDOWN)


# Cached because the search index and entries.json render the same texts consecutively.
@lru_cache(maxsize=64)
def render_plain_text(markup: ResolvedMarkup) -> str:
    """Return `markup` as plain text with one block per line."""
    return _render_markup(markup, _PLAIN_TEXT_OPTIONS, "", PLAIN)


_PLAIN_TEXT_OPTIONS: PageRenderOptions = PageRenderOptions(
    "", lambda citation: citation.label, lambda example, _: render_plain_text(example.text)
)


def _render_markup(markup: ResolvedMarkup, page_options: PageRenderOptions, prefix: str, format_index: int) -> str:
    plain_text = unpack_plain_text(markup.body)
    if plain_text is not None:
        return plain_text
    footnotes: list[_Footnote] = []
    renderer = _SlotRenderer(markup, page_options, prefix, format_index, footnotes)
    result = renderer.render_blocks(0, renderer.body.block_count)
    if not footnotes:
        return result
    # A footnote may reference another, so the list grows during iteration.
    contents = [
        footnote.renderer.render_blocks(footnote.block_index, footnote.block_index + 1) for footnote in footnotes
    ]
    rendered_footnotes = [
        footnote.render_definition(content, format_index) for footnote, content in zip(footnotes, contents, strict=True)
    ]
    if format_index == HTML:
        rendered_footnotes = ['<div class="footnotes">\n<ol>', *rendered_footnotes, "</ol>\n</div>"]
    return _BLOCK_SEPARATORS[format_index].join([result, *rendered_footnotes])


class _Footnote(Struct):
    """A referenced footnote. `number` is its 1-based position on the page, and `block_index` locates its content."""

    renderer: _SlotRenderer
    block_index: int
    number: int
    reference_count: int = 0

    def format_id(self, reference_number: int = 0) -> str:
        return f"{self.renderer.prefix}fn:{self.number}" + (f":{reference_number}" if reference_number else "")

    def render_reference(self, format_index: int) -> str:
        self.reference_count += 1
        if format_index != HTML:
            return f"[^{self._format_markdown_label()}]" if format_index == MARKDOWN else ""
        url = build_relative_url("", "", "", self.format_id())
        attributes = f'href="{url}" id="{escape(self.format_id(self.reference_count))}" role="doc-noteref"'
        return f'<sup class="footnote-ref"><a {attributes}>{self.number}</a></sup>'

    def render_definition(self, content: str, format_index: int) -> str:
        if format_index != HTML:
            return (
                f"[^{self._format_markdown_label()}]: " + content.replace("\n", "\n    ")
                if format_index == MARKDOWN
                else content
            )
        label = escape(format_word("text.back_to_reference", number=self.number))
        attributes = f'class="footnote-back" role="doc-backlink" aria-label="{label}"'
        urls = (build_relative_url("", "", "", self.format_id(index + 1)) for index in range(self.reference_count))
        backlinks = "".join(f' <a href="{url}" {attributes}>↩\ufe0e</a>' for url in urls)
        content = f"{content[:-4]}{backlinks}</p>" if content.endswith("</p>") else content + backlinks
        return f'<li id="{escape(self.format_id())}">{content}</li>'

    def _format_markdown_label(self) -> str:
        return re.sub(r"[^\w-]", "-", self.renderer.prefix) + str(self.number)


class _SlotRenderer:
    """Renders one occurrence of `markup` on a page. Embedded texts share the list `footnotes`."""

    def __init__(
        self,
        markup: ResolvedMarkup,
        page_options: PageRenderOptions,
        prefix: str,
        format_index: int,
        footnotes: list[_Footnote],
    ) -> None:
        self.body = unpack_body(markup.body)
        self.prefix = prefix
        self._blocks = decode_blocks(self.body, format_index)
        self._slot_values = markup.slot_values
        self._page_options = page_options
        self._format_index = format_index
        self._footnotes = footnotes
        self._footnotes_by_block: dict[int, _Footnote] = {}
        self._has_split_paragraph = False

    def render_blocks(self, start: int, end: int) -> str:
        template = _BLOCK_SEPARATORS[self._format_index].join(filter(None, self._blocks[start:end]))
        result = self._expand_placeholders(template)
        return _EMPTY_PARAGRAPH.sub("", result) if self._has_split_paragraph else result

    def _expand_placeholders(self, template: str) -> str:
        if ID_PREFIX_PLACEHOLDER in template:
            template = template.replace(ID_PREFIX_PLACEHOLDER, escape(self.prefix))
        if PLACEHOLDER_DELIMITER not in template:
            return template
        parts = template.split(PLACEHOLDER_DELIMITER)
        parts[1::2] = map(self._render_placeholder, parts[1::2])
        return "".join(parts)

    def _render_placeholder(self, placeholder: str) -> str:
        if placeholder[0] == "@":
            word = format_word(placeholder[1:])
            return escape(word) if self._format_index == HTML else self._escape_text(word, False)
        if placeholder[0] == "^":
            block_index = self.body.footnote_block_indexes[int(placeholder[1:])]
            if block_index not in self._footnotes_by_block:
                self._footnotes_by_block[block_index] = _Footnote(self, block_index, len(self._footnotes) + 1)
                self._footnotes.append(self._footnotes_by_block[block_index])
            return self._footnotes_by_block[block_index].render_reference(self._format_index)
        digits, _, indent = placeholder.partition("\n")
        slot_index = int(digits)
        options = self.body.slot_options[slot_index]
        value = self._slot_values[slot_index] if slot_index < len(self._slot_values) else InertSlot()
        if type(value) is ExampleView:
            return self._indent_continuation_lines(
                self._page_options.render_example(value, f"{self.prefix}example{slot_index}:").strip("\n"), indent
            )
        if type(value) is Embed:
            if options.kind in ("embed", "image") and (
                embed_output := self._render_embed(options, value, slot_index, indent)
            ):
                return embed_output
            value = value.source
        result = self._render_inline_slot(options, value)
        return escaping.escape_table_cell(result) if options.in_cell and self._format_index == MARKDOWN else result

    def _render_inline_slot(self, options: SlotOptions, value: SlotValue) -> str:
        format_index = self._format_index
        if type(value) is BibliographicCitationView:
            return self._expand_placeholders(render_citation_labels(value, format_index, in_link=options.in_link))
        as_html = format_index == HTML or options.in_html
        label = self._expand_placeholders(options.label[format_index])
        if format_index != PLAIN and (note := options.label[PLAIN]).endswith(OMISSION_SUFFIX):
            label = label.replace(note, self._escape_text(translate_record_text(note), as_html))
        if type(value) is PageLink:
            if (options.prefers_title and value.title.casefold() != options.target.casefold()) or not label:
                label = self._escape_text(value.title + options.heading_suffix, as_html) if value.title else label
            if format_index == PLAIN or options.in_link:
                return label
            suffix, fragment = (".html", value.id) if format_index == HTML else (".md", value.markdown_id)
            url = build_relative_url(self._page_options.root_path, value.address, suffix, fragment)
            return render_link(
                url, label, options.title, as_html=as_html, css_class="internal" if format_index == HTML else ""
            )
        if format_index == PLAIN:
            return label
        if type(value) is FileLink:
            url = build_relative_url(self._page_options.root_path, value.path, "", value.id)
            fragment = f"#{options.file_option}" if options.file_option and not value.id else ""
            return self._render_file_link(options, url + fragment, label, as_html)
        if type(value) is WebLink:
            return self._render_file_link(options, value.url, label, as_html)
        if type(value) is CitationView:
            if not options.in_link:
                return self._page_options.render_citation(value)
            return self._page_options.render_citation(replace(value, url="", quote="")) if value.remark else label
        if type(value) is BrokenLink and options.kind != "example":
            label = label or self._escape_text(options.target, as_html)
            if format_index == HTML:
                return f'<span class="dead-link" title="{escape(format_word("text.dead_link_title"))}">{label}</span>'
        return label

    def _render_file_link(self, options: SlotOptions, url: str, label: str, as_html: bool) -> str:
        path = url.partition("#")[0].partition("?")[0].lower()
        if options.kind in ("embed", "image"):
            media_element = MEDIA_ELEMENT_BY_EXTENSION.get(path.rpartition(".")[2])
            if media_element and self._format_index == HTML and not options.in_link:
                width = f' width="{options.size[0]}"' if options.size[0] and media_element == "video" else ""
                fallback = render_link(url, label or escape(options.target), "", as_html=True)
                attributes = f'controls preload="metadata" src="{escape(url)}"{width}'
                return f"<{media_element} {attributes}>{fallback}</{media_element}>"
            if path.endswith(IMAGE_SUFFIXES) or (
                options.kind == "image" and not media_element and not path.endswith(".pdf")
            ):
                return render_image(
                    url,
                    options.label[PLAIN],
                    options.title,
                    options.size,
                    as_html=as_html,
                    has_trailing_text=not options.is_last,
                )
        label = label or self._escape_text(options.target, as_html)
        return label if options.in_link else render_link(url, label, options.title, as_html=as_html)

    def _render_embed(self, options: SlotOptions, embed: Embed, slot_index: int, indent: str) -> str:
        """Render `embed`. Return an empty string if its container allows only a link, or its section does not exist."""
        format_index, source = self._format_index, embed.source
        if options.container_kind == "line" or (
            format_index == MARKDOWN and (options.container_kind == "cell" or options.in_html)
        ):
            return ""
        content = unpack_plain_text(embed.text.body)
        if content is None:
            embed_renderer = _SlotRenderer(
                embed.text, self._page_options, f"{self.prefix}embed{slot_index}:", format_index, self._footnotes
            )
            # Strip the prefix that the id has on its own page. An unprefixed id contains no colon.
            block_range = (
                embed_renderer.body.section_ranges.get(source.id.rpartition(":")[2])
                if source.id
                else (0, embed_renderer.body.block_count)
            )
            if block_range is None:
                return ""
            content = embed_renderer.render_blocks(*block_range)
        if format_index == PLAIN:
            return ("" if options.is_first else "\n") + content + ("" if options.is_last else "\n")
        title = self._escape_text(source.title, format_index == HTML)
        source_link = self._render_inline_slot(SlotOptions("link", (title, title, title)), source)
        parts = escape_literals(format_word("text.embed_source", page="{page}"), is_html=format_index == HTML)
        source_line = fill_placeholders("text.embed_source", parts, {"page": source_link})
        if format_index == MARKDOWN:
            quoted = "> " + self._indent_continuation_lines(f"{content}\n\n{source_line}".lstrip("\n"), "> ")
            return self._indent_continuation_lines(
                ("" if options.is_first else "\n\n") + quoted + ("" if options.is_last else "\n\n"), indent
            )
        content = _shift_headings_below(content, options.heading_level)
        html = f'<div class="embed">\n{content}\n<p class="embed-source">{source_line}</p>\n</div>'
        self._has_split_paragraph |= options.container_kind == "paragraph"
        return f"</p>{html}<p>" if options.container_kind == "paragraph" else html

    def _escape_text(self, text: str, as_html: bool) -> str:
        if self._format_index == PLAIN:
            return text
        return escape(text, quote=False) if as_html else escaping.escape_markdown(text)

    def _indent_continuation_lines(self, text: str, indent: str) -> str:
        return text.replace("\n", "\n" + indent) if indent else text


def _shift_headings_below(html: str, level: int) -> str:
    """Shift the headings in `html` so that the highest is one level below `level`."""
    top_level = min((int(match[2]) for match in _HEADING_TAG.finditer(html)), default=level + 1)
    return _HEADING_TAG.sub(lambda match: f"{match[1]}{min(6, int(match[2]) + level + 1 - top_level)}", html)
