"""Determine which commits contain the files that a build read from each repository."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.model.history import Commit, get_newest_commit
from encyclopedia.model.project import PROJECT_REPO
from encyclopedia.model.provenance import Provenance, convert_remote_to_url, infer_repository_url
from encyclopedia.read.file_system import is_utf8
from encyclopedia.read.git.client import GitClient
from encyclopedia.read.git.commit_file_system import CommitFileSystem
from encyclopedia.read.git.repository import Repository, RepositoryRegistry
from encyclopedia.read.git.repository_history import RepositoryHistory


def compute_provenance(repos: RepositoryRegistry, cache: FunctionCache) -> dict[str, Provenance]:
    """Return by name the provenance of what was read from each of `repos` so far, and set their `history`."""
    provenance: dict[str, Provenance] = {}
    worktree_names: dict[str, str] = {}
    history_names: dict[tuple[str, str | None], str] = {}
    for name, repository in sorted(repos.by_name.items()):
        provenance[name] = _describe_repository(repository, cache) if repository else Provenance(name, "not available")
        if repository and repository.git:
            worktree_name = worktree_names.setdefault(repository.git.worktree_root, name)
            history_name = history_names.setdefault((worktree_name, repository.head_commit), name)
            provenance[name] = replace(provenance[name], worktree_name=worktree_name, history_name=history_name)
    return provenance


def _describe_repository(repository: Repository, cache: FunctionCache) -> Provenance:
    name, inputs, settings, git = repository.name, repository.inputs, repository.settings, repository.git
    named_files = {path: data for path, data in sorted(inputs.data_by_path.items()) if data is not None}
    url = convert_remote_to_url(settings.url)
    provenance = Provenance(name, "outside git", url=url, allows_quotes=settings.quote, host_kind=settings.host)
    if git is None:
        return replace(
            provenance,
            committed_by_path=dict.fromkeys(named_files, False),
            support_committed_by_path=dict.fromkeys(inputs.supporting_files, False),
        )
    head, files = repository.open_head(), inputs.supporting_files | named_files
    targets = {path: target for path in files if (target := repository.file_system.resolve_symlinks(path)) != path}
    symlink_chains = {path: head.resolve_symlink_chain(path) for path in targets} if head else {}
    committed_by_path = dict.fromkeys(files, bool(settings.rev))
    if head and not settings.rev:
        committed_by_path = {
            path: repository.is_committed(targets.get(path, path), data) for path, data in files.items()
        }
    # The symbolic links that lead to a file must match the commit too.
    committed_by_path |= {path: False for path, chain in symlink_chains.items() if chain[-1] != targets[path]}
    unread_cited_paths = sorted(inputs.cited_directories | inputs.deleted_cited_paths)
    paths = [*files, *unread_cited_paths, *inputs.tracked_paths]
    if head and paths:
        repository.history = RepositoryHistory(
            head, paths, symlink_chains, inputs.tracked_patterns, name, cache, is_full=name == PROJECT_REPO
        )
    newest_commit = repository.find_newest_commit(paths, inputs.tracked_patterns)
    return replace(
        provenance,
        git_state="git",
        commit=newest_commit.id if newest_commit else "",
        commit_time=newest_commit.time if newest_commit else 0,
        url=url or _find_remote_url(git, cache, is_host_declared=bool(settings.host)),
        path_prefix=git.path_prefix,
        committed_by_path={
            path: all(map(committed_by_path.get, (path, *inputs.supporting_paths_by_path.get(path, ()))))
            for path in named_files
        },
        support_committed_by_path={path: committed_by_path[path] for path in inputs.supporting_files},
        symlink_targets=targets,
        uncommitted_paths=frozenset(_iterate_uncommitted_paths(repository, head)),
        commit_by_path=_find_commits_by_path(repository, [*named_files, *unread_cited_paths]),
        shared_commit=repository.find_newest_commit(patterns=inputs.shared_patterns),
    )


def _find_remote_url(git: GitClient, cache: FunctionCache, *, is_host_declared: bool) -> str:
    """Return the web URL of the remote `origin`, or "" if it has none."""
    convert_remote = convert_remote_to_url if is_host_declared else infer_repository_url
    config = git.read_standalone_config()
    cache_key = "remote URL", config, is_host_declared
    # The configured URL is not cached, because it may contain a password.
    if config is None or (result := cache.get_value(cache_key, tuple[bool, str])) is None:
        result = bool(git.origin_url), convert_remote(git.origin_url)
        if config is not None and is_utf8(result[1]):
            cache.set_value(cache_key, result)
    has_origin, url = result
    # `insteadOf` often redirects a public URL to a private mirror, so the configured URL takes precedence.
    return convert_remote(git.expanded_origin_url) if has_origin and not url else url


def _iterate_uncommitted_paths(repository: Repository, head: CommitFileSystem | None) -> Iterator[str]:
    """Yield the cited directories that `head` lacks, and the deleted cited files that it still has."""
    yield from (path for path in repository.inputs.cited_directories if not (head and head.read_tree(path)))
    yield from (path for path in repository.inputs.deleted_cited_paths if head and head.get_blob_id(path))


def _find_commits_by_path(repository: Repository, paths: Iterable[str]) -> dict[str, Commit]:
    """Return the newest commit that changed each of `paths` or the files that support it."""
    support_commit = repository.find_newest_commit(repository.inputs.supporting_files)
    commits = {}
    for path in paths:
        is_supported = path in repository.inputs.supporting_paths_by_path
        if commit := get_newest_commit(
            [repository.find_newest_commit([path]), support_commit if is_supported else None]
        ):
            commits[path] = commit
    return commits
