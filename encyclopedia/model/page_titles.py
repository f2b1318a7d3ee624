"""The titles of the generated pages and of an entry's sections, and the anchors of those sections."""

from functools import lru_cache

from encyclopedia.model.markup import Anchor
from encyclopedia.model.sections import BODY_SECTIONS, SECTIONS, SectionId
from encyclopedia.model.words import format_word, get_word_or_default

SPECIAL_PAGES = {
    "special/guide": "How to read an entry",
    "special/letters": "A to Z",
    "special/kinds": "Kinds",
    "special/tags": "Tags",
    "special/chapters": "Chapters",
    "special/volumes": "Volumes",
    "special/graph": "Prerequisites",
    "special/ledger": "Ledger",
    "special/theorems": "Theorems",
    "special/concordance": "Concordance",
    "special/bibliography": "Bibliography",
    "special/status": "Status",
    "special/provenance": "Provenance",
    "special/all": "All on one page",
}


@lru_cache(maxsize=1)
def build_section_anchors(article_anchors: tuple[Anchor, ...]) -> dict[SectionId, Anchor]:
    """Return the anchor of each body section. If one of `article_anchors` has the same id, the section's is changed."""
    anchors = {}
    for key, section in BODY_SECTIONS.items():
        slug = section.title.lower().replace(" ", "-")
        duplicate_count = sum(
            anchor.markdown_id.rstrip("0123456789").rstrip("-") == slug for anchor in article_anchors if anchor.level
        )
        html_id = f"record:{slug}" if any(anchor.id == slug for anchor in article_anchors) else slug
        anchors[key] = Anchor(2, section.title, html_id, f"{slug}-{duplicate_count}" if duplicate_count else slug, 0, 0)
    return anchors


def describe_section(key: SectionId) -> str:
    """Return the sentence that explains the name of the section `key`, or "" if the catalog has none."""
    return get_word_or_default(f"entry.description.{key}", "")


def get_section_title(key: SectionId) -> str:
    """Return the heading of the section `key` in the site's words. Ids derive from the English one in `SECTIONS`."""
    return get_word_or_default(f"section.{key}", SECTIONS[key].title)


def get_special_page_title(address: str) -> str:
    """Return the title of the page `address`, which is one of `SPECIAL_PAGES`, in the site's words."""
    return format_word(f"page.{address.removeprefix('special/')}")


def format_kind(kind: str) -> str:
    """Return the `kind` of an entry, or "article", in the site's words."""
    return get_word_or_default(f"kind.{kind}", kind)
