"""Resolve `[REPO=]REV` arguments to a commit for each repository that they apply to. `REV` may be a date."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime

from encyclopedia.diagnostics import Refusal
from encyclopedia.model.project import PROJECT_REPO
from encyclopedia.read.git.client import GitClient
from encyclopedia.read.git.repository import RepositoryRegistry

_DATE = re.compile(r"\d{4}-\d\d?-\d\d?(?:[T ]\d[\d:.+Z-]*)?")


def resolve_revision(argument: str, repos: RepositoryRegistry, preferred: Collection[str] = ()) -> dict[str, str]:
    """Return the commit for `argument`, by repository name.

    `REPO=REV` selects one repository. A bare `REV` selects the `preferred` repositories that have it, or else all that
    do. Repositories that share a git worktree are selected together.
    """
    name, revision = _split_argument(argument, repos)
    git_clients = {key: repo.git for key, repo in repos.by_name.items() if repo and repo.git}
    commits = {key: _resolve_commit(repos, key, revision) for key in git_clients if name in ("", key)}
    matching_clients = {key: git_clients[key] for key, commit in commits.items() if commit}
    worktree_roots = {git.worktree_root for key, git in matching_clients.items() if key in preferred} or {
        git.worktree_root for git in matching_clients.values()
    }
    if not worktree_roots and is_date_argument(revision):
        subject = f'the repository "{name}" has no' if name else "no repository of the project has a"
        is_shallow = any(git_clients[key].shallow_commits for key in commits)
        hint = "fetch the full history: git fetch --unshallow" if is_shallow else "give a later date"
        raise Refusal(f"{subject} commit on or before {revision}", hint)
    if not worktree_roots:
        subject = f'the repository "{name}" has no' if name else "no repository of the project has the"
        hints = {git.suggest_fetch(): None for key, git in git_clients.items() if name in ("", key)}
        raise Refusal(f'{subject} revision "{revision}"', "; or ".join(hints))
    return {
        key: commit
        for key, git in git_clients.items()
        if git.worktree_root in worktree_roots and (commit := commits.get(key) or _resolve_commit(repos, key, revision))
    }


def is_date_argument(argument: str) -> bool:
    """Return whether the revision in `argument`, which is `[REPO=]REV`, has the form of an ISO 8601 date."""
    return _DATE.fullmatch(argument.rpartition("=")[2]) is not None


def describe_dated_commits(
    arguments: Sequence[str], commits: Mapping[str, str], repos: RepositoryRegistry, names: Collection[str]
) -> Iterator[str]:
    """Yield the commit in `commits` of each repository of `names`, or that a date in `arguments` selected none."""
    has_bare_date = any(is_date_argument(argument) and "=" not in argument for argument in arguments)
    for name in sorted(names):
        repository = repos.by_name[name]
        if repository and repository.git and name in commits:
            commit_date = repository.git.run_command("log", "-1", "--format=%cs", commits[name], "--").strip()
            yield f"{name}: used commit {commits[name][:7]} of {commit_date}"
        elif repository and has_bare_date:
            yield f"{name}: no commit is that old, so its citations keep their pins or take the current text"


def _resolve_commit(repos: RepositoryRegistry, name: str, revision: str) -> str | None:
    """Return the commit for `revision` in the repository `name`. A tag or branch takes precedence over a date."""
    repository = repos.by_name[name]
    assert repository is not None and repository.git is not None
    if (commit := repository.git.resolve_commit(revision)) or not _DATE.fullmatch(revision):
        return commit
    return _find_commit_at_date(repository.git, repository.head_commit, revision) if repository.head_commit else None


def _find_commit_at_date(git: GitClient, head_commit: str, text: str) -> str | None:
    """Return the last first-parent ancestor of `head_commit` that was committed by the date or time `text`.

    A date includes its whole day. Without an offset, `text` is compared with each committer's local time, so that the
    result is the same on every machine.
    """
    try:
        limit = datetime.fromisoformat(text if len(text) > len("YYYY-MM-DD") else f"{text}T23:59:59")
    except ValueError:
        raise Refusal(f'"{text}" is not a valid date', "write YYYY-MM-DD, or YYYY-MM-DDTHH:MM") from None
    for line in git.run_command("log", "--first-parent", "--format=%H %cI", head_commit, "--").splitlines():
        commit, _, time_text = line.partition(" ")
        # Git accepts offsets that ISO 8601 does not.
        with suppress(ValueError):
            commit_time = datetime.fromisoformat(time_text)
            if (commit_time if limit.tzinfo else commit_time.replace(tzinfo=None)) <= limit:
                return commit
    return None


def resolve_revisions(
    arguments: Sequence[str], repos: RepositoryRegistry, preferred: Collection[str] = ()
) -> dict[str, str]:
    """Resolve each `[REPO=]REV` in `arguments`, and refuse two different commits for one repository.

    An argument that names a repository overrides one that names another directory of its clone, which in turn
    overrides a bare `REV`.
    """
    candidates: dict[str, dict[int, dict[str, str]]] = {}
    for argument in arguments:
        name, _ = _split_argument(argument, repos)
        for repo, commit in resolve_revision(argument, repos, preferred).items():
            priority = (name != "") + (name == repo)
            candidates.setdefault(repo, {}).setdefault(priority, {})[commit] = argument
    commits = {}
    for repo, by_priority in candidates.items():
        selected = by_priority[max(by_priority)]
        if len(selected) == 1:
            (commits[repo],) = selected
        elif repo != PROJECT_REPO:
            message = f'{" and ".join(selected.values())} give different commits for the repository "{repo}"'
            raise Refusal(message, f"give it one revision, as {repo}=REV")
    return commits


def _split_argument(argument: str, repos: RepositoryRegistry) -> tuple[str, str]:
    name, _, revision = argument.partition("=")
    return (name, revision) if revision and name in repos.by_name else ("", argument)
