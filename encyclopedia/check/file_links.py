"""Resolve a link or an embed whose target is a file instead of a page."""

from encyclopedia.check.attachments import validate_attachment
from encyclopedia.check.lookups import ProjectLookups
from encyclopedia.check.resolution_context import ResolutionContext
from encyclopedia.check.slot_locations import locate_slot
from encyclopedia.diagnostics import Problem
from encyclopedia.model.address import ROOT_FILES
from encyclopedia.model.markup import (
    FileLink,
    Slot,
    SlotValue,
)
from encyclopedia.model.project import Attachment
from encyclopedia.model.records import MarkupSource

# These resolve against the note's directory first, whereas a wikilink tries the root first.
MARKDOWN_LINK_KINDS = ("link", "image")


def resolve_attachment(
    lookups: ProjectLookups, name: str, slot: Slot, source: MarkupSource, context: ResolutionContext
) -> FileLink | Problem | None:
    """Return a link to the attachment `name`, a problem if it is ambiguous or unpublishable, or None if absent."""
    result = lookups.find_attachment(name, context.base_directory, slot.kind in MARKDOWN_LINK_KINDS)
    if not isinstance(result, Attachment):
        return result
    if problem := validate_attachment(result):
        return problem
    context.links.attachment_locations.setdefault(result.site_path, locate_slot(slot, source))
    return FileLink(result.site_path)


def resolve_drawing(
    lookups: ProjectLookups, stem: str, slot: Slot, source: MarkupSource, context: ResolutionContext
) -> SlotValue | Problem:
    """Resolve an Excalidraw drawing to the image that was exported next to it."""
    for suffix in (".svg", ".png", ".light.svg", ".light.png"):
        if file := resolve_attachment(lookups, f"{stem}.excalidraw{suffix}", slot, source, context):
            return file
    hint = f'export it as "{stem}.excalidraw.svg", which is then shown here'
    return Problem("missing-attachment", f'"{slot.target}" is a drawing\'s source, so it is not published', hint=hint)


def resolve_missing_page(lookups: ProjectLookups, slot: Slot, suffix: str, problem: Problem) -> SlotValue | Problem:
    """Return a link if `slot` names a file at the site's root, or else the most specific form of `problem`."""
    root_file = slot.target.lstrip("./")
    if root_file in ROOT_FILES and root_file not in lookups.shared_inputs.absent_root_files:
        return FileLink(root_file)
    if slot.kind == "image" or (slot.kind == "embed" and suffix not in ("", ".md") and suffix[1:].isalnum()):
        hint = "attachments must be in the notes directory or in figures/, and not in an ignored directory"
        return Problem("missing-attachment", f'no file is named "{slot.target}"', hint=hint)
    return problem
