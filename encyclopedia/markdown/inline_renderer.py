"""Accumulate inline content as HTML, Markdown and plain text, and close every element that it opens."""

import re
from bisect import bisect_left, bisect_right
from html import escape
from itertools import accumulate
from urllib.parse import unquote

from markdown_it.common.normalize_url import normalizeLink
from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.markdown import escaping, links
from encyclopedia.markdown.compiled_body import (
    PLACEHOLDER_DELIMITER,
    ContainerKind,
    RenderedFragment,
    SlotOptions,
    format_slot_placeholder,
)
from encyclopedia.markdown.document import DocumentState
from encyclopedia.markdown.file_options import select_file_option
from encyclopedia.markdown.html_sanitizer import BLOCK_ELEMENTS, is_absolute_url, is_unsafe_url
from encyclopedia.markdown.plain_annotations import ANNOTATED_ELEMENTS, annotate_plain_text
from encyclopedia.markdown.source_map import InlineSource
from encyclopedia.markdown.splitting import find_sentence_ends

_URL_SAFE_CHARACTERS = re.compile(r"[A-Za-z0-9;/?:@&=+$,_.!~*'()#-]*")
_IMAGE_SIZE_SUFFIX = re.compile(r"(?:\A|\|)\s*([0-9]{1,5})(?:x([0-9]{1,5}))?\s*\Z")
# Obsidian embeds a player or a post for these URLs, but a browser would show a broken image.
_NON_IMAGE_URL = re.compile(
    r"https?://(?:(?:www\.|m\.)?(?:youtube\.com|youtu\.be|vimeo\.com|twitter\.com|x\.com)/"
    r"|[^?#]*\.(?:mp[34]|webm|mov|wav|m4a|og[agv]|pdf)(?:[?#]|\Z))",
    re.I,
)
_MARKDOWN_SYNTAX_ENTITIES = {ord(character): f"&#{ord(character)};" for character in "[`~"}
_SENTENCE_CONTEXT_LENGTH = 200


class OpenLink(Struct):
    """A link whose label is being rendered. It has a `slot`, an absolute `url`, or neither if it was rejected."""

    label_start_index: int
    title: str
    slot: int = -1
    url: str = ""


class OpenElement(Struct):
    """An element that is not closed yet. A raw HTML tag cannot close one that Markdown syntax opened."""

    name: str
    start_tag: str = ""
    end_tag: str = ""
    is_raw_html: bool = False
    link: OpenLink | None = None


class InlineRenderer:
    """The output buffers for one inline text. The Markdown output copies the source, except for replaced spans."""

    def __init__(
        self,
        document: DocumentState,
        inline_source: InlineSource,
        container_kind: ContainerKind,
        *,
        in_cell: bool = False,
    ) -> None:
        self.document = document
        self.inline_source = inline_source
        self.container_kind = container_kind
        self.in_cell = in_cell
        self.in_html = False
        self.is_nested = False
        self.has_blocks = False
        self.allows_bibliographic_citations = True
        self.citation_placeholders: set[str] = set()
        self.link_depth = 0
        self.open_elements: list[OpenElement] = []
        self.html_parts: list[str] = []
        self.markdown_parts: list[str] = []
        self.plain_parts: list[str] = []
        # The source before this offset has been copied to the Markdown output, or skipped.
        self._source_offset = 0
        # Each link's slot, and the index of its label in `plain_parts`.
        self._link_part_indexes: list[tuple[int, int]] = []
        # By depth, the index in `plain_parts` at which each open element of `ANNOTATED_ELEMENTS` starts.
        self._annotation_starts: dict[int, int] = {}

    def append_output(self, html: str, plain: str, markdown: str = "") -> None:
        self.html_parts.append(html)
        self.plain_parts.append(plain)
        self.markdown_parts.append(markdown)

    def replace_span(self, start: int, end: int, html: str, markdown: str, plain: str) -> None:
        """Append the given output in place of the source from `start` to `end`."""
        self.skip_span(start, end)
        self.append_output(html, plain, markdown)

    def skip_span(self, start: int, end: int) -> None:
        """Omit the source from `start` to `end` from the Markdown output."""
        if start > self._source_offset and not self.in_html:
            self.append_output("", "", self.inline_source.text[self._source_offset : start])
        self._source_offset = end

    def finish_fragment(self, keep_open_count: int = 0) -> RenderedFragment:
        """Close all but the outermost `keep_open_count` elements, and return the output."""
        self.skip_span(len(self.inline_source.text), len(self.inline_source.text))
        while len(self.open_elements) > keep_open_count:
            self.close_element()
        if self._link_part_indexes and len(self.plain_parts) > 1:
            self._record_link_sentences()
        return "".join(self.html_parts), "".join(self.markdown_parts), "".join(self.plain_parts)

    def report_problem(self, code: str, message: str, start: int, end: int, hint: str = "") -> None:
        self.document.source.report_problem(
            code, message, self.inline_source.get_document_offset(start), end - start, hint
        )

    def escape_text(self, text: str) -> RenderedFragment:
        html = escape(text, quote=False)
        return html, self.escape_markdown_in_html(html) if self.in_html else escaping.escape_markdown(text), text

    def format_markdown_tag(self, name: str, tag: str) -> str:
        """Return `tag`, of the element `name`, for the Markdown output, guarded if it could start an HTML block."""
        may_start_line = self.container_kind in ("paragraph", "flow") and not self.in_html
        return links.HTML_BLOCK_GUARD + tag if may_start_line and name in BLOCK_ELEMENTS else tag

    @staticmethod
    def escape_markdown_in_html(html: str) -> str:
        """Escape link and fence syntax in `html`, because an HTML block that lost a tag may be parsed as Markdown."""
        return html.translate(_MARKDOWN_SYNTAX_ENTITIES)

    def add_slot(self, options: SlotOptions, target: str, fragment: str, start: int, end: int) -> int:
        options.in_cell, options.in_link, options.in_html = self.in_cell, self.link_depth > 0, self.in_html
        if fragment:
            options.file_option = select_file_option(target, fragment) or ""
        offset = self.inline_source.get_document_offset(start)
        return self.document.add_slot(
            options, target, fragment, offset, self.inline_source.get_document_offset(end - 1) + 1 - offset
        )

    def append_link_slot(self, slot: int, plain: str) -> None:
        """Append the placeholder of the link `slot`, with `plain` as its plain text."""
        if not self.link_depth:
            self._link_part_indexes.append((slot, len(self.plain_parts)))
        placeholder = format_slot_placeholder(slot)
        self.append_output(placeholder, plain, placeholder)

    def open_link(self, url: str, title: str, start: int, end: int, *, is_raw_html: bool = False) -> None:
        link = OpenLink(len(self.html_parts), title)
        if not is_absolute_url(url) and not is_unsafe_url(url):
            link.slot = self.add_slot(
                SlotOptions("link", ("", "", ""), title=title), *_split_relative_url(url), start, end
            )
        elif self._validate_url(url, start, end) and not self.link_depth:
            link.url = _encode_url(url)
        self.open_elements.append(OpenElement("a", is_raw_html=is_raw_html, link=link))
        self.link_depth += 1

    def push_element(self, element: OpenElement) -> None:
        """Record that `element` is open. The caller has appended its start tag."""
        if element.name in ANNOTATED_ELEMENTS:
            self._annotation_starts[len(self.open_elements)] = len(self.plain_parts)
        self.open_elements.append(element)

    def close_element(self) -> None:
        element = self.open_elements.pop()
        link = element.link
        if link is None:
            if element.name in ANNOTATED_ELEMENTS:
                annotate_plain_text(
                    element.name, self.plain_parts, self._annotation_starts.pop(len(self.open_elements), 0)
                )
            self.append_output(
                element.end_tag,
                "",
                self.format_markdown_tag(element.name, element.end_tag) if element.is_raw_html else "",
            )
            return
        self.link_depth -= 1
        label_start = link.label_start_index
        html, markdown, plain = (
            "".join(self.html_parts[label_start:]),
            "".join(self.markdown_parts[label_start:]),
            "".join(self.plain_parts[label_start:]),
        )
        del self.html_parts[label_start:], self.markdown_parts[label_start:], self.plain_parts[label_start:]
        if link.slot >= 0:
            options = self.document.slot_options[link.slot]
            options.label, options.target = (html, markdown, plain), self.document.slots[link.slot].target
            self.append_link_slot(link.slot, plain)
        elif link.url:
            html = links.render_link(link.url, html or escape(link.url), link.title, as_html=True)
            self.append_output(html, plain, links.render_link(link.url, markdown, link.title, as_html=self.in_html))
        else:
            self.append_output(html, plain, markdown)

    def append_image(self, url: str, alt: str, title: str, size: tuple[str, str], start: int, end: int) -> None:
        if not is_absolute_url(url) and not is_unsafe_url(url):
            target, fragment = _split_relative_url(url)
            self.append_embed_slot(
                SlotOptions("image", self.escape_text(alt), target, title=title, size=size), fragment, start, end
            )
        elif _NON_IMAGE_URL.match(url) and not is_unsafe_url(url):
            self.skip_span(start, end)
            self.open_link(url, title, start, end)
            html, markdown, plain = self.escape_text(alt or url)
            self.append_output(html, plain, markdown)
            self.close_element()
        elif self._validate_url(url, start, end, is_image=True):
            html = links.render_image(_encode_url(url), alt, title, size, as_html=True)
            has_trailing_text = end < len(self.inline_source.text)
            markdown = links.render_image(
                _encode_url(url), alt, title, size, as_html=self.in_html, has_trailing_text=has_trailing_text
            )
            self.replace_span(start, end, html, markdown, "")
        else:
            self.replace_span(start, end, *self.escape_text(alt))

    def append_embed_slot(self, options: SlotOptions, fragment: str, start: int, end: int) -> None:
        """Append a slot that may be rendered as a block."""
        options.container_kind = (
            "line" if self.link_depth or (self.open_elements and not self.in_html) else self.container_kind
        )
        if (
            self.in_html
            and self.open_elements
            and self.open_elements[-1].name not in ("div", "td", "li", "details", "center")
        ):
            options.container_kind = "line"
        options.is_first, options.is_last, options.heading_level = (
            start == 0,
            end == len(self.inline_source.text),
            self.document.heading_level,
        )
        slot = self.add_slot(options, options.target, fragment, start, end)
        placeholder = format_slot_placeholder(slot)
        self.replace_span(
            start,
            end,
            placeholder,
            format_slot_placeholder(slot, indented=options.container_kind in ("paragraph", "flow")),
            placeholder,
        )

    def _validate_url(self, url: str, start: int, end: int, *, is_image: bool = False) -> bool:
        """Return whether `url` is safe, and report a problem if it is not."""
        is_unsafe = is_unsafe_url(url, is_image=is_image)
        if is_unsafe:
            scheme = "".join(url.partition(":")[0].split())
            self.report_problem("unsafe-html", f'a URL that starts with "{scheme}:" was removed', start, end)
        return not is_unsafe

    def _record_link_sentences(self) -> None:
        """Store in each link's slot the sentence around it, if that has more text than the label."""
        parts = [
            self.document.expand_placeholders(part) if PLACEHOLDER_DELIMITER in part else part
            for part in self.plain_parts
        ]
        text, offsets = "".join(parts), list(accumulate(map(len, parts), initial=0))
        # No sentence ends within a bibliographic citation, as it would at "p. 3".
        masked_text = (
            "".join(
                [
                    part.replace(".", "_") if source in self.citation_placeholders else part
                    for source, part in zip(self.plain_parts, parts, strict=True)
                ]
            )
            if self.citation_placeholders
            else text
        )
        for slot, part_index in self._link_part_indexes:
            start, end = offsets[part_index], offsets[part_index + 1]
            window_start, window_end = (
                max(0, start - _SENTENCE_CONTEXT_LENGTH),
                min(len(text), end + _SENTENCE_CONTEXT_LENGTH),
            )
            sentence_ends = find_sentence_ends(masked_text[window_start:window_end])
            previous_count, next_index = (
                bisect_right(sentence_ends, start - window_start),
                bisect_left(sentence_ends, end - window_start),
            )
            sentence_start = window_start + sentence_ends[previous_count - 1] if previous_count else window_start
            sentence_end = window_start + sentence_ends[next_index] if next_index < len(sentence_ends) else window_end
            if any(map(str.isalnum, text[sentence_start:start] + text[end:sentence_end])):
                words = text[sentence_start:sentence_end].split()
                words[:1] = ["…"] if sentence_start == window_start > 0 else words[:1]
                words[-1:] = ["…"] if sentence_end == window_end < len(text) else words[-1:]
                self.document.slots[slot] = replace(self.document.slots[slot], sentence=" ".join(words))


def split_image_size(label: str) -> tuple[str, tuple[str, str]]:
    """Split an image's `label` into its text and Obsidian's size suffix, `|300` or `|300x200`."""
    match = _IMAGE_SIZE_SUFFIX.search(label)
    return (label[: match.start()].rstrip(" \\"), (match[1], match[2] or "")) if match else (label, ("", ""))


def _split_relative_url(url: str) -> tuple[str, str]:
    """Return the percent-decoded path and fragment of `url`, without its query."""
    path, _, fragment = url.strip().partition("#")
    target = path.partition("?")[0]
    if "%" not in url:
        return target, fragment
    return escaping.sanitize_control_characters(unquote(target)), escaping.sanitize_control_characters(
        unquote(fragment)
    )


def _encode_url(url: str) -> str:
    return url if _URL_SAFE_CHARACTERS.fullmatch(url) else normalizeLink(url)
