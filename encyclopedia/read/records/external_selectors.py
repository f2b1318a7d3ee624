"""Link the files that an entry selects from external repositories, which are never read."""

from collections.abc import Container, Iterator

from encyclopedia.model.project import EntrySource
from encyclopedia.model.records import MarkupSource, Record
from encyclopedia.model.sections import SectionId


def create_external_records(entry_source: EntrySource, external_repos: Container[str]) -> Iterator[Record]:
    """Yield a citation of each file in `external_repos` that `cells`, `results`, `errata` or `lean` names."""
    entry = entry_source.entry
    files_by_key = {
        ("cells", SectionId.MEASUREMENTS): [(selector.repo, selector.file) for selector in entry.cells],
        ("results", SectionId.MEASUREMENTS): [(selector.repo, selector.file) for selector in entry.results],
        ("errata", SectionId.FAILURES): [(selector.repo, selector.file) for selector in entry.errata],
        ("lean", SectionId.MACHINE_CHECKED): [text.partition(":")[::2] for text in entry.lean],
    }
    for (key, section), files in files_by_key.items():
        for index, (repo, path) in enumerate(files):
            if repo in external_repos and files.index((repo, path)) == index:
                location = entry_source.location.locate_child(key, index)
                yield Record("field", section, (MarkupSource(f"{repo}/{path.strip() or '.'}", location, "citation"),))
