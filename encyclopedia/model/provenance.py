"""The state of each repository at the time it was read, and permalinks into it."""

import re
from typing import Literal
from urllib.parse import quote, urlsplit

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.model.citation import LineRanges
from encyclopedia.model.code_hosts import HostKind, build_host_url
from encyclopedia.model.history import Commit
from encyclopedia.model.link_rules import LinkRules, map_path_to_url
from encyclopedia.model.project import PROJECT_REPO

_SCP_STYLE_REMOTE = re.compile(r"(?:[^/]*@)?([\w.-]+\.[\w-]+):(?!//)(.+)")
# Aliases that users commonly give these hosts in their SSH configuration.
_SSH_HOST_ALIAS = re.compile(r"(?:(?:alt)?ssh\.)?(github\.com|gitlab\.com|codeberg\.org)(?:-[\w.-]+)?", re.IGNORECASE)
_PUBLIC_HOSTS = frozenset(
    ("github.com", "gitlab.com", "codeberg.org", "bitbucket.org", "gitee.com", "git.sr.ht", "huggingface.co", "hf.co")
)
_FORGE_HOST = re.compile(r"(?:^|[.-])(?:github|gitlab|gitea|forgejo|ghe)\d*\.")
# A forge has one SSH account for all users, and addresses a repository by owner and name, not by file system path.
_FORGE_REMOTE = re.compile(
    r"(?:[a-z+]+://(?:(?:git|gitlab|gitea|forgejo)@)?[^@/]+/|(?:(?:git|gitlab|gitea|forgejo)@)?[^@/:]+:)"
    r"(?![/~]|(?:home|srv|var|mnt|opt)/)[^/]+/.+"
)


class Provenance(Struct, frozen=True):
    """The state of a repository when it was read.

    `committed_by_path` says whether each file that was read matches HEAD, and `commit` is the latest commit that
    changed one of them. `path_prefix` is the directory's path within its git repository. `symlink_targets` gives the
    target of each symbolic link. `uncommitted_paths` are the cited directories that HEAD lacks, and the deleted cited
    files that it has.

    `support_committed_by_path` covers files that no page names: the sources of a Lean project, and notes that may be
    embedded. The provenance page does not list the files of a repository that `is_private`. `host_kind`
    is None if the format of permalinks is inferred from `url`.

    `link_rules` take precedence over `url` for the current version of a file. An external repository is "not checked",
    and is linked at `external_revision`.

    `commit_by_path` has the last change of each file and cited directory, and `shared_commit` that of the files which
    can affect any page. Directories in one git worktree share a `worktree_name`, and those that are also read
    from the same commit share a `history_name`.
    """

    name: str
    git_state: Literal["git", "outside git", "not available", "not checked"]
    commit: str = ""
    commit_time: int = 0
    url: str = ""
    path_prefix: str = ""
    allows_quotes: bool = False
    committed_by_path: dict[str, bool] = {}
    symlink_targets: dict[str, str] = {}
    uncommitted_paths: frozenset[str] = frozenset()
    support_committed_by_path: dict[str, bool] = {}
    is_private: bool = False
    link_rules: LinkRules = ()
    external_revision: str = ""
    host_kind: HostKind | None = None
    commit_by_path: dict[str, Commit] = {}
    shared_commit: Commit | None = None
    worktree_name: str = ""
    history_name: str = ""

    @property
    def display_name(self) -> str:
        """The repository's name on a page."""
        return "this encyclopedia" if self.name == PROJECT_REPO else self.name

    def restrict_to_path(self, path: str) -> Provenance:
        """Return a copy without information about any path other than `path`, whose last change becomes `commit`."""
        commit = self.commit_by_path.get(path)
        targets = {path: self.symlink_targets[path]} if path in self.symlink_targets else {}
        return replace(
            self,
            commit=commit.id if commit else self.commit,
            commit_time=commit.time if commit else self.commit_time,
            commit_by_path={path: commit} if commit else {},
            shared_commit=None,
            committed_by_path={path: not self.get_no_commit_reason(path)},
            symlink_targets=targets,
            uncommitted_paths=frozenset(),
            support_committed_by_path={},
        )

    def get_no_commit_reason(self, path: str) -> str:
        """Return why `path` has no commit, or "" if it has one."""
        if self.git_state != "git":
            return self.git_state
        is_committed = (
            self.committed_by_path[path]
            if path in self.committed_by_path
            else self.support_committed_by_path.get(path, path not in self.uncommitted_paths)
        )
        return "" if is_committed else "uncommitted"

    def build_permalink(self, path: str, ranges: LineRanges = (), commit: str = "") -> str:
        """Return the URL of `path` at `commit` (default `self.commit`), or "". Hosts can link only the first range."""
        if self.link_rules and not commit and (published_url := map_path_to_url(self.link_rules, path)):
            return published_url
        commit = commit or self.external_revision
        if not self.url or not (commit or (self.commit and not self.get_no_commit_reason(path))):
            return ""
        target = self.path_prefix + self.symlink_targets.get(path, path)
        return build_host_url(self.url, self.host_kind, commit or self.commit, target, ranges[0] if ranges else None)


def convert_remote_to_url(remote: str) -> str:
    """Return the web URL of `remote` without credentials, or "" if it has none, as for a local path."""
    if scp_match := _SCP_STYLE_REMOTE.fullmatch(remote.strip()):
        remote = f"ssh://{scp_match[1]}/{scp_match[2].lstrip('/')}"
    scheme, separator, rest = remote.strip().partition("://")
    scheme = scheme.lower()
    if not separator or scheme not in ("http", "https", "ssh", "git", "git+ssh"):
        return ""
    # A password may contain a slash, so the credentials end at the last @, unless it starts a `/@user` segment.
    rest = rest if re.fullmatch(r"[\w-]+\.[\w.-]+/@[^@]*", rest) else rest.rpartition("@")[2]
    host, _, path = re.split(r"[?#]", rest)[0].partition("/")
    if not re.fullmatch(r"[\w.-]+(:\d+)?", host):
        return ""
    if not scheme.startswith("http"):
        scheme, host = "https", host.partition(":")[0]
        host = alias_match[1].lower() if (alias_match := _SSH_HOST_ALIAS.fullmatch(host)) else host
    return f"{scheme}://{host}/{quote(path.strip('/').removesuffix('.git'), safe='/%~@')}".rstrip("/")


def infer_repository_url(remote: str) -> str:
    """Return the web URL of a git `remote`, or "" for an SSH or git:// remote that is not on a known code host."""
    url = convert_remote_to_url(remote)
    host = urlsplit(url).hostname or ""
    is_http = remote.strip().lower().startswith(("http://", "https://"))
    is_forge = _FORGE_HOST.search(host) and _FORGE_REMOTE.fullmatch(remote.strip())
    return url if is_http or host in _PUBLIC_HOSTS or is_forge else ""
