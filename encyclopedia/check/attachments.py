"""Find the attachment that a link names, and decide whether it can be published."""

from collections import defaultdict
from functools import cached_property

from encyclopedia.check.page_index import create_ambiguity_problem
from encyclopedia.diagnostics import Problem
from encyclopedia.markdown.link_targets import list_candidate_paths, list_path_suffixes, select_nearest_paths
from encyclopedia.model.address import ROOT_FILES, fold_name, is_reserved_address
from encyclopedia.model.project import Attachment

# A browser would run these from the site's own origin.
_SCRIPTABLE_SUFFIXES = (".html", ".htm", ".shtml", ".xhtml", ".xht", ".xml", ".xsl", ".xslt", ".svgz", ".mht", ".mhtml")
# These editor files can contain comments, deleted text and the names of private notes.
_EDITOR_DATA_SUFFIXES = (".canvas", ".base")


class AttachmentIndex:
    """Finds one of `attachments` by its path, or by a suffix of its path."""

    def __init__(self, attachments: tuple[Attachment, ...]) -> None:
        self._attachments = attachments

    @cached_property
    def _indexes(self) -> tuple[dict[str, Attachment], dict[str, list[Attachment]]]:
        by_path = {fold_name(attachment.site_path): attachment for attachment in reversed(self._attachments)}
        by_path |= {attachment.site_path: attachment for attachment in reversed(self._attachments)}
        by_suffix: dict[str, list[Attachment]] = defaultdict(list)
        for attachment in self._attachments:
            for suffix in list_path_suffixes(fold_name(attachment.site_path)):
                by_suffix[suffix].append(attachment)
        return by_path, by_suffix

    def find_attachment(self, link_name: str, directory: str, relative_first: bool) -> Attachment | Problem | None:
        """Return the attachment that `link_name` refers to in a note in `directory`, or None."""
        by_path, by_suffix = self._indexes
        name = link_name.strip().replace("\\", "/")
        for path in list_candidate_paths(name, directory, relative_first):
            path = path[3:] if path.startswith("../figures/") else path
            if attachment := by_path.get(path) or by_path.get(fold_name(path)):
                return attachment
        candidates = by_suffix.get(fold_name(name).removeprefix("./"), [])
        nearest_paths = select_nearest_paths([candidate.site_path for candidate in candidates], directory)
        if len(nearest_paths) > 1:
            return create_ambiguity_problem(link_name, nearest_paths)
        return by_path[nearest_paths[0]] if nearest_paths else None


def validate_attachment(attachment: Attachment) -> Problem | None:
    """Return the problem that prevents publishing `attachment`, without a location, or None."""
    path = attachment.site_path
    if path.lower().endswith(_SCRIPTABLE_SUFFIXES):
        reason, hint = "could run scripts on the site, so it is not published", ""
    elif path.lower().endswith(_EDITOR_DATA_SUFFIXES):
        reason = "is Obsidian's own data, which a browser cannot show, so it is not published"
        hint = "export it as a picture, or write it as a table"
    elif is_reserved_address(path) or fold_name(path) in ROOT_FILES or "\\" in path:
        reason, hint = "is at a reserved address", "rename or move it"
    elif not attachment.disk_path:
        reason, hint = "is a link that leaves the project", "copy the file in"
    else:
        return None
    return Problem("missing-attachment", f"{attachment.file} {reason}", hint=hint)
