"""Run Lean on the cited theorems, and store its verdicts in the lock file."""

from collections import defaultdict
from contextlib import nullcontext

from msgspec.structs import replace

from encyclopedia.commands.lean_checkout import check_out_lean_project
from encyclopedia.commands.state_files import require_valid_lock
from encyclopedia.commands.workspace import Workspace
from encyclopedia.diagnostics import Refusal
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.citation import Verification
from encyclopedia.model.lean import EXTERNAL_KIND
from encyclopedia.model.records import Record, ResolvedEntry
from encyclopedia.model.sections import SectionId
from encyclopedia.read.file_system import DiskFileSystem, FileSystem
from encyclopedia.read.git.repository import Repository
from encyclopedia.read.lean.inputs import find_lean_project_root, hash_lean_inputs, list_lean_sources, read_lean_inputs
from encyclopedia.read.lean.verification import VerificationRequest, get_lean_version, run_lean_verification
from encyclopedia.read.stage import reopen_repositories
from encyclopedia.write.state_files import write_lock

_SELECTION_CODES = ("unknown-theorem", "ambiguous-theorem")
_CODES_CLEARED_BY_VERIFY = ("incomplete-theorem", "stale-verification")


def verify_cited_theorems(workspace: Workspace, timeout: float) -> dict[str, Verification]:
    """Verify and return the cited theorems' verdicts, by Lean file. `timeout` is in seconds, for each Lean project."""
    with workspace.acquire_lock():
        checked_project = workspace.load_project()
    require_valid_lock(checked_project)
    for problem in checked_project.get_errors():
        is_lean_key = not {"lean", "theorems"}.isdisjoint(problem.location.key_path[1:3])
        if problem.code in _SELECTION_CODES or (is_lean_key and problem.code not in _CODES_CLEARED_BY_VERIFY):
            raise Refusal(problem.message, problem.hint)
    entry_ids = [
        page_id
        for page_id, result in checked_project.read_result.summaries.items()
        if result.summary.lean_files or not result.summary.is_available
    ]
    pages = checked_project.read_result.resolved_pages.get_values(entry_ids)
    resolved_entries = [page.resolved_entry for page in pages if page.resolved_entry]
    if any(_lacks_lean_sources(resolved_entry, checked_project) for resolved_entry in resolved_entries):
        raise Refusal("a repository that contains cited theorems is not available", "run `encyclopedia check`")
    records_by_file: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for resolved_entry in resolved_entries:
        for record in resolved_entry.records:
            if record.kind == "theorem" and record.origin:
                records_by_file[record.origin.repo, record.origin.path].append(record)
    verifications: dict[str, Verification] = {}
    with reopen_repositories(checked_project.read_result) as repos:
        lean_projects: dict[tuple[Repository, str | None, str], dict[str, list[Record]]] = defaultdict(dict)
        for name, path in sorted(records_by_file):
            repository = repos.by_name[name]
            assert repository is not None
            root = find_lean_project_root(repository.file_system, path)
            lean_projects[repository, root, path if root is None else ""][path] = records_by_file[name, path]
        for (repository, root, _), records_by_path in lean_projects.items():
            verifications |= _verify_project(repository, root, records_by_path, timeout)
    # Lean may run for minutes, so the project lock is held only while reading and while writing the result.
    with workspace.acquire_lock():
        lock = require_valid_lock(workspace.load_project())
        write_lock(workspace.root, lock, replace(lock, verified=verifications), workspace.cache)
    return verifications


def _verify_project(
    repository: Repository, root: str | None, records_by_path: dict[str, list[Record]], timeout: float
) -> dict[str, Verification]:
    """Run Lean on one project. `root` is its directory in `repository`, or None for a standalone file."""
    first_path = next(iter(records_by_path))
    directory = first_path.rpartition("/")[0] if root is None else root
    prefix = f"{directory}/".lstrip("/")
    inputs = read_lean_inputs(repository.file_system, first_path)
    request = _create_request(repository.file_system, prefix, records_by_path)
    is_revision = bool(repository.settings.rev)
    checkout = check_out_lean_project(repository, root, inputs) if is_revision else nullcontext(repository.directory)
    with checkout as checkout_root:
        result = run_lean_verification(checkout_root / directory, root is not None, request, timeout)
        lean_version = get_lean_version(checkout_root / directory)
    if not is_revision and read_lean_inputs(DiskFileSystem(repository.directory), first_path) != inputs:
        raise Refusal("the Lean sources changed while Lean was running, so nothing was recorded", "run it again")
    inputs_hash, verifications = hash_lean_inputs(inputs), {}
    for path, records in records_by_path.items():
        verdicts = result.verdicts_by_file.get(path.removeprefix(prefix), {})
        if any(record.declaration_kind == EXTERNAL_KIND for record in records):
            verdicts = verdicts | result.external_verdicts
        verifications[f"{repository.name}/{path}"] = Verification(inputs_hash, lean_version, verdicts)
    return verifications


def _create_request(
    file_system: FileSystem, prefix: str, records_by_path: dict[str, list[Record]]
) -> VerificationRequest:
    """Return the request for `records_by_path`, in the project whose paths start with `prefix`."""
    names_by_file: dict[str, set[str]] = defaultdict(set)
    non_theorems, external_names, search_paths = set(), set(), set[str]()
    for path, records in records_by_path.items():
        for record in records:
            if record.declaration_kind == EXTERNAL_KIND:
                external_names.add(record.label)
                search_paths.update(record.search_paths)
                continue
            names_by_file[path.removeprefix(prefix)].add(record.label)
            if record.declaration_kind != "theorem":
                non_theorems.add((path.removeprefix(prefix), record.label))
    search_files = {
        file.removeprefix(prefix)
        for path in search_paths
        for file in (list_lean_sources(file_system, path) if file_system.is_directory(path) else [path])
        if find_lean_project_root(file_system, file) == prefix.removesuffix("/")
    }
    return VerificationRequest(
        {file: sorted(names) for file, names in names_by_file.items()},
        non_theorems,
        sorted(external_names),
        sorted(search_files),
    )


def _lacks_lean_sources(resolved_entry: ResolvedEntry, checked_project: CheckedProject) -> bool:
    """Return whether some of the entry's theorems could not be read, other than those in external repositories."""
    if SectionId.MACHINE_CHECKED not in resolved_entry.unavailable_sections:
        return False
    provenance = checked_project.read_result.provenance
    repo_names = {text.partition(":")[0] for text in resolved_entry.entry_source.entry.lean}
    states = {provenance[name].git_state for name in repo_names if name in provenance}
    return "not available" in states or "not checked" not in states
