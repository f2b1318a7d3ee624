r"""The serialized form of compiled markup, which the compiler writes and the slot renderer reads.

A body is a list of blocks in each of three formats. Control characters, which the source cannot contain, are
placeholders: `\0n\0` is slot n, `\0^n\0` is a reference to footnote n, and `\1` is the prefix of an id.
`\0@key\0` is a word of the catalog. In Markdown, the placeholder of a slot that may become a block contains a newline,
which receives the indent of the enclosing lists and quotes.
"""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct, msgpack

from encyclopedia.cache.compression import compress_bytes, decompress

HTML, MARKDOWN, PLAIN = 0, 1, 2
PLACEHOLDER_DELIMITER = "\0"
ID_PREFIX_PLACEHOLDER = "\1"
PLACEHOLDER_PATTERN = re.compile(r"\x00(\^?)(\d+)\x00")
FOOTNOTE_PLACEHOLDER_PATTERN = re.compile(r"\x00\^\d+\x00")

RenderedFragment = tuple[str, str, str]
"""The same content as HTML, Markdown and plain text."""

ContainerKind = Literal["paragraph", "flow", "cell", "line"]
"""A slot's parent: a `<p>` that a block must split, an element that allows blocks, a table cell, or inline text."""

_PLAIN_TEXT_TAG, _UNCOMPRESSED_TAG, _COMPRESSED_TAG = b"w", b"p", b"z"
_MAX_UNPACKED_BODY_COUNT = 256


class SlotOptions(Struct, array_like=True, omit_defaults=True, gc=False):
    """The label, attributes and surrounding context of a slot, which determine how its value is rendered."""

    kind: str
    label: RenderedFragment
    target: str = ""
    prefers_title: bool = False
    heading_suffix: str = ""
    title: str = ""
    size: tuple[str, str] = ("", "")
    container_kind: ContainerKind = "line"
    in_cell: bool = False
    in_link: bool = False
    in_html: bool = False
    is_first: bool = False
    is_last: bool = False
    heading_level: int = 1
    file_option: str = ""


class CompiledBody(Struct, array_like=True, gc=False):
    """The first `block_count` blocks are the text. Footnotes and copies of nested sections follow them."""

    encoded_blocks: tuple[bytes, bytes, bytes]
    block_count: int
    slot_options: list[SlotOptions]
    section_ranges: dict[str, tuple[int, int]]
    footnote_block_indexes: list[int]


_BODY_DECODER = msgpack.Decoder(CompiledBody)
_BLOCKS_DECODER = msgpack.Decoder(list[str])


def format_slot_placeholder(slot: int, *, indented: bool = False) -> str:
    """Return the placeholder for `slot`. An `indented` one records the indent of the surrounding Markdown."""
    return (
        f"{PLACEHOLDER_DELIMITER}{slot}\n{PLACEHOLDER_DELIMITER}"
        if indented
        else f"{PLACEHOLDER_DELIMITER}{slot}{PLACEHOLDER_DELIMITER}"
    )


def format_word_placeholder(key: str) -> str:
    """Return the placeholder for the catalog's word `key`, so that compiled markup does not depend on the catalog."""
    return f"{PLACEHOLDER_DELIMITER}@{key}{PLACEHOLDER_DELIMITER}"


def pack_plain_text(text: str) -> bytes:
    """Serialize `text`, which is identical in every format."""
    return _PLAIN_TEXT_TAG + text.encode()


def unpack_plain_text(body: bytes) -> str | None:
    """Return the text if `body` is empty or came from `pack_plain_text`, and otherwise None."""
    return body[1:].decode() if body[:1] in (_PLAIN_TEXT_TAG, b"") else None


def pack_body(
    fragments: list[RenderedFragment],
    block_count: int,
    slot_options: list[SlotOptions],
    section_ranges: dict[str, tuple[int, int]],
    footnote_block_indexes: list[int],
) -> bytes:
    """Serialize the arguments as a `CompiledBody`, compressed if it is large."""
    html, markdown, plain = map(msgpack.encode, zip(*fragments, strict=True) if fragments else ((), (), ()))
    data = msgpack.encode(
        CompiledBody((html, markdown, plain), block_count, slot_options, section_ranges, footnote_block_indexes)
    )
    return _UNCOMPRESSED_TAG + data if len(data) < 1024 else _COMPRESSED_TAG + compress_bytes(data)


@lru_cache(maxsize=_MAX_UNPACKED_BODY_COUNT)
def unpack_body(body: bytes) -> CompiledBody:
    """Deserialize the result of `pack_body`. It is cached because a batch of pages is rendered once for each format."""
    return _BODY_DECODER.decode(decompress(body[1:]) if body[:1] == _COMPRESSED_TAG else body[1:])


def decode_blocks(body: CompiledBody, format_index: int) -> list[str]:
    """Return the blocks of `body` in the format `format_index`: `HTML`, `MARKDOWN` or `PLAIN`."""
    return _BLOCKS_DECODER.decode(body.encoded_blocks[format_index])


def find_section_slots(packed_body: bytes, section_id: str) -> set[int]:
    """Return the indexes of the slots in the section `section_id` and in the footnotes that it references."""
    body = unpack_body(packed_body)
    blocks = decode_blocks(body, HTML)
    pending_texts = blocks[slice(*body.section_ranges.get(section_id, (0, 0)))]
    seen: set[tuple[str, str]] = set()
    while pending_texts:
        for footnote_marker, index in set(PLACEHOLDER_PATTERN.findall(pending_texts.pop())) - seen:
            seen.add((footnote_marker, index))
            pending_texts.append(
                blocks[body.footnote_block_indexes[int(index)]]
                if footnote_marker
                else body.slot_options[int(index)].label[HTML]
            )
    return {int(index) for footnote_marker, index in seen if not footnote_marker}
