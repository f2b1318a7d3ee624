"""Read the files that `[site] concordance` names."""

from msgspec.structs import replace

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.project import ENTRIES_FILE
from encyclopedia.model.settings import ConcordanceRow, ConcordanceText, Site
from encyclopedia.read.project.files import ProjectFiles
from encyclopedia.read.project.url_settings import validate_url
from encyclopedia.read.project.validation import validate_table, validate_table_array


def read_concordance(
    files: ProjectFiles, site: Site
) -> tuple[tuple[tuple[ConcordanceRow, SourceLocation], ...], dict[str, ConcordanceText]]:
    """Return the rows of all files, and the description of the other text by file. Other top-level keys are ignored."""
    if not site.concordance:
        return (), {}
    setting_location = SourceLocation(ENTRIES_FILE, ("site", "concordance"))
    paths = files.find_toml_files(site.concordance, setting_location)
    if not paths:
        files.problems.append(Problem("missing-file", f"{site.concordance} does not exist", setting_location))
    rows: list[tuple[ConcordanceRow, SourceLocation]] = []
    texts = {}
    for path in paths:
        document, location = files.load_toml(path) or {}, SourceLocation(path)
        rows += validate_table_array(
            document.get("row", []), ConcordanceRow, location.locate_child("row"), files.problems
        )
        header = {key: document[key] for key in ConcordanceText.__struct_fields__ if key in document}
        text = validate_table(header, ConcordanceText, location, files.problems) or ConcordanceText()
        is_url_valid = validate_url(text.url, location.locate_child("url"), files.problems)
        texts[path] = text if is_url_valid else replace(text, url="")
    return tuple(rows), texts
