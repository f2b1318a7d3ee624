"""The sections of an entry's page: their ids, and the registry of their headings, order and placement."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct


class SectionId(StrEnum):
    """A part of an entry's page that holds records. Templates and stored reviews depend on the values."""

    DEFINITION = "definition"
    EXAMPLE = "example"
    STANDING = "standing"
    PRIOR_ART = "prior-art"
    EVIDENCE = "evidence"
    CAPTION = "caption"
    RETIRED = "retired"
    STATEMENTS = "statements"
    EQUATION = "equation"
    CONDITIONS = "conditions"
    IDENTITIES = "identities"
    LEDGER = "ledger"
    FIRST_STATED = "first-stated"
    MEASUREMENTS = "measurements"
    FAILURES = "failures-and-corrections"
    INVARIANCE = "invariance-envelope"
    MACHINE_CHECKED = "machine-checked"
    PREREQUISITES = "prerequisites"
    REQUIRED_BY = "required-by"
    USED_IN = "used-in"
    RELATED = "related"
    SEE_ALSO = "see-also"
    REFERENCES = "references"
    HISTORY = "history"
    STATUS = "status"

    @property
    def review_name(self) -> str:
        """The name in stored reviews. It derives from the id, so that rewording a heading invalidates no review."""
        return self.replace("-", " ")


class Section(Struct, frozen=True):
    """How a section is displayed.

    `placement` is "body" for a section under its own heading, and "infobox" for a row of the infobox; the theme
    displays both with no further code. A "custom" section has its own view field, which the templates position.
    An empty body section says "none", unless it `is_optional`, in which case it is omitted and is no link target.
    """

    title: str
    placement: Literal["body", "infobox", "custom"] = "body"
    is_searchable: bool = True
    is_optional: bool = False


# In page order. Add a body section after FAILURES, since users' templates may read the first six by index.
SECTIONS = {
    SectionId.DEFINITION: Section("Definition", "custom"),
    SectionId.EXAMPLE: Section("Example", "custom"),
    SectionId.STANDING: Section("Standing", "custom"),
    SectionId.PRIOR_ART: Section("Prior art", "infobox"),
    SectionId.EVIDENCE: Section("Evidence", "custom", is_searchable=False),
    SectionId.CAPTION: Section("Caption", "custom"),
    SectionId.RETIRED: Section("Retired", "custom", is_searchable=False),
    SectionId.STATEMENTS: Section("Statements", is_optional=True),
    SectionId.EQUATION: Section("Equation"),
    SectionId.CONDITIONS: Section("Conditions"),
    SectionId.LEDGER: Section("Ledger"),
    SectionId.FIRST_STATED: Section("First stated"),
    SectionId.MEASUREMENTS: Section("Measurements"),
    SectionId.FAILURES: Section("Failures and corrections"),
    SectionId.IDENTITIES: Section("Identities", is_optional=True),
    SectionId.INVARIANCE: Section("Invariance envelope"),
    SectionId.MACHINE_CHECKED: Section("Machine checked"),
    # The unsearchable sections describe other pages, or have the same text on every page.
    SectionId.PREREQUISITES: Section("Prerequisites", is_searchable=False, is_optional=True),
    SectionId.REQUIRED_BY: Section("Required by", is_searchable=False, is_optional=True),
    SectionId.USED_IN: Section("Used in", is_searchable=False),
    SectionId.RELATED: Section("Related", is_searchable=False),
    SectionId.SEE_ALSO: Section("See also", is_optional=True),
    SectionId.REFERENCES: Section("References", is_searchable=False, is_optional=True),
    SectionId.HISTORY: Section("History", is_searchable=False, is_optional=True),
    SectionId.STATUS: Section("Status", is_searchable=False),
}
# The sections that are shown even if they are empty, unless `[site] sections` omits them.
HIDEABLE_SECTIONS = tuple(
    key
    for key, section in SECTIONS.items()
    if key in (SectionId.EXAMPLE, SectionId.EVIDENCE)
    or not (section.placement == "custom" or section.is_optional or key == SectionId.STATUS)
)
BODY_SECTIONS = {key: section for key, section in SECTIONS.items() if section.placement == "body"}
INFOBOX_SECTIONS = {key: section for key, section in SECTIONS.items() if section.placement == "infobox"}
