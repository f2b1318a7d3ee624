"""Metadata on the keys of TOML tables. Validation, entry resolution, reviews, search and the schema derive from it."""

from functools import cache
from typing import Literal

from msgspec import Meta, Struct, structs

from encyclopedia.model.sections import SECTIONS, SectionId

# The syntax of a key's strings. Numbers and booleans are "plain". The keys of a nested "table" have their own formats.
KeyFormat = Literal["markup", "citation", "tex", "plain", "pattern", "path", "table"]


class TomlTable(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A TOML table with known keys."""


class KeySpec(Struct, frozen=True):
    """The metadata of one key. `declare_key` describes the fields."""

    format: KeyFormat
    section: SectionId | None
    is_reviewed: bool
    is_searchable: bool

    @property
    def is_verbatim(self) -> bool:
        """Whether validation leaves `%%` and `<!--` comments in the value.

        The Markdown and TeX compilers remove comments themselves, and report positions in the original text. In a
        pattern or a path, the delimiters are ordinary characters.
        """
        return self.format in ("markup", "tex", "pattern", "path")


def declare_key(
    key_format: KeyFormat,
    description: str | None = None,
    *,
    section: SectionId | None = None,
    is_reviewed: bool = True,
    is_searchable: bool = True,
) -> Meta:
    """Return the annotation that every key of a TOML table needs.

    `description` goes into the JSON Schema. A key of `Entry` that has a `section` is displayed there, one record for
    each string, and is indexed for search if both it and the section are searchable. If `is_reviewed`, a change to
    the value invalidates the entry's review.
    """
    if section:
        formats = ("markup", "citation", "tex") if SECTIONS[section].placement == "body" else ("markup", "citation")
        if key_format not in formats:
            raise ValueError(f'section "{section}" cannot display a "{key_format}" key; use one of {formats}')
    return Meta(description=description, extra={"spec": KeySpec(key_format, section, is_reviewed, is_searchable)})


@cache
def get_key_specs(table_type: type[Struct]) -> dict[str, KeySpec]:
    """Return the metadata of each key of `table_type`, in declaration order. Raise `TypeError` if a key has none."""
    specs = {}
    for field in structs.fields(table_type):
        match getattr(field.type, "__metadata__", ()):
            case [Meta(extra={"spec": KeySpec() as spec})]:
                specs[field.name] = spec
            case _:
                raise TypeError(f"{table_type.__name__}.{field.name} needs Annotated[..., declare_key(...)]")
    return specs
