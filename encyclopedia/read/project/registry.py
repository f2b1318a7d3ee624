"""Read invariance claims from the entries and from registry files."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace
lazy from rapidfuzz.distance import OSA

from encyclopedia.diagnostics import Problem, SourceLocation, suggest_closest_name
from encyclopedia.diagnostics.suggestions import SuggestionIndex
from encyclopedia.model.entry import Invariance, Strings
from encyclopedia.model.keys import declare_key
from encyclopedia.model.project import EntrySource, InvarianceClaim, Project
from encyclopedia.read.git.repository import RepositoryRegistry
from encyclopedia.read.project.files import ProjectFiles
from encyclopedia.read.project.registry_files import RegistryFile, RegistryLoader
from encyclopedia.read.project.validation import list_tables, validate_table

# From this length on, a key that is two edits away counts as misspelled.
_LONG_KEY_LENGTH = 10


class _RegistryHeader(Struct, frozen=True):
    commit: Annotated[str, declare_key("plain")] = ""


class _Transformation(Struct, frozen=True):
    id: Annotated[str, declare_key("plain")]
    family: Annotated[str, declare_key("markup")] = ""
    entries: Annotated[Strings, declare_key("plain")] = ()


class _InvarianceTest(Invariance, frozen=True):
    entries: Annotated[Strings, declare_key("plain")] = ()
    commit: Annotated[str, declare_key("plain")] = ""


def read_claims(
    files: ProjectFiles, settings: Project, entry_sources: dict[str, EntrySource], repos: RepositoryRegistry
) -> tuple[dict[str, tuple[InvarianceClaim, ...]], bool]:
    """Return the claims by entry id, and whether every registry was read. An entry's own claims come first."""
    claims: dict[str, list[InvarianceClaim]] = defaultdict(list)
    for entry_id, entry_source in entry_sources.items():
        for index, invariance in enumerate(entry_source.entry.invariance):
            claims[entry_id].append(
                InvarianceClaim(invariance, entry_source.location.locate_child("invariance", index))
            )
    suggestions, loader = SuggestionIndex(entry_sources), RegistryLoader(settings, files, repos)
    for claim, entry_ids in read_registry_claims(loader.load_registries(), files.problems):
        for index, entry_id in enumerate(entry_ids):
            if entry_id in entry_sources:
                claims[entry_id].append(claim)
            elif files.is_complete:
                location, hint = claim.location.locate_child("entries", index), suggestions.suggest_name(entry_id)
                files.problems.append(Problem("unknown-related", f'no entry has the id "{entry_id}"', location, hint))
    loader.report_unread_registries(entry_sources)
    return {entry_id: tuple(entry_claims) for entry_id, entry_claims in claims.items()}, loader.is_complete


def read_registry_claims(
    registries: list[RegistryFile], problems: list[Problem]
) -> Iterator[tuple[InvarianceClaim, Strings]]:
    """Yield each claim in `registries`, with the ids of the entries that it applies to."""
    declarations = [
        (transformation, location, registry)
        for registry in registries
        for transformation, location in _validate_registry_tables(registry, "transformation", _Transformation, problems)
    ]
    all_transformations = {transformation.id: transformation for transformation, _, _ in declarations}
    tested_ids = set()
    for registry in registries:
        registry_commit = _read_registry_commit(registry, problems)
        # Two registries may use one id, so a test's own registry has priority.
        transformations = all_transformations | {item.id: item for item, _, owner in declarations if owner is registry}
        for test, location in _validate_registry_tables(registry, "test", _InvarianceTest, problems):
            declaration = transformations.get(test.transformation)
            if test.transformation and declaration is None:
                message = f'no registry declares the transformation "{test.transformation}"'
                hint = suggest_closest_name(test.transformation, transformations)
                problems.append(Problem("no-match", message, location.locate_child("transformation"), hint))
            tested_ids.add(test.transformation)
            invariance = Invariance(**{field: getattr(test, field) for field in Invariance.__struct_fields__})
            if declaration and declaration.family:
                invariance = replace(invariance, transformation=declaration.family)
            yield (
                InvarianceClaim(invariance, location, True, test.commit or registry_commit, registry.origin),
                test.entries or (declaration.entries if declaration else ()),
            )
    for transformation, location, registry in declarations:
        if transformation.entries and transformation.id not in tested_ids:
            label = transformation.family or transformation.id
            invariance = Invariance("Declared, with no test yet.", "predicted", transformation=label)
            yield InvarianceClaim(invariance, location, True, origin=registry.origin), transformation.entries


def _read_registry_commit(registry: RegistryFile, problems: list[Problem]) -> str:
    """Return the commit at which the registry's records are cited. Some registries put free text under that key."""
    for header, location in _validate_registry_tables(registry, "registry", _RegistryHeader, problems):
        if len(header.commit.split()) <= 1:
            return header.commit
        message = "this is not a commit, so the registry's records are pinned as they stand today"
        problems.append(Problem("no-history", message, location.locate_child("commit")))
    return ""


def _validate_registry_tables[S: Struct](
    registry: RegistryFile, key: str, struct_type: type[S], problems: list[Problem]
) -> list[tuple[S, SourceLocation]]:
    """Validate the tables under `key`. Registries may add keys, so only a near miss of a known key is reported."""
    records = []
    for table, location in list_tables(registry.document.get(key, []), SourceLocation(registry.file, (key,))):
        if isinstance(table, dict):
            missing_fields = [field for field in struct_type.__struct_fields__ if field not in table]
            table = {
                name: value
                for name, value in table.items()
                if name in struct_type.__struct_fields__
                or any(_is_misspelling(name, field) for field in missing_fields)
            }
        if (record := validate_table(table, struct_type, location, problems)) is not None:
            records.append((record, location))
    return records


def _is_misspelling(name: str, key: str) -> bool:
    """Return whether `name` is a typing error for `key`, or its singular, as opposed to another word."""
    max_distance = 2 if len(key) >= _LONG_KEY_LENGTH else 1
    return OSA.distance(name.lower(), key) <= max_distance or name.lower() == key.replace("ies", "y")
