"""The cached walk finds the same commits as `git log`, whichever commits and paths it was cached for."""

import random
import subprocess
from contextlib import closing

import pytest

from encyclopedia.cache.persistent_cache import PersistentCache
from encyclopedia.limits import override_limits
from encyclopedia.read.git.change_log import read_change_log
from encyclopedia.read.git.client import GitClient

FILE_PATHS = [f"{directory}{name}" for directory in ("", "in/", "in/deep/", "a b/") for name in ("x", "y.md", "é")]


def generate_fast_import_stream(rng, commit_count):
    """Yield a `git fast-import` stream, with merges that keep one parent's tree or also change it."""
    trees = []
    for number in range(commit_count):
        parents = rng.sample(range(max(number - 4, 0), number), min(number, rng.choice([1, 1, 2])))
        files = dict(trees[rng.choice(parents)]) if parents else {}
        for path in rng.sample(FILE_PATHS, rng.choice([0, 1, 1, 2]) if parents else 6):
            files[path] = rng.choice([None, "644 a", "644 b", "755 a"])
        trees.append(files)
        yield f"commit refs/heads/main\nmark :{number + 1}\ncommitter A <a@b> {1000 + number} +0100\ndata 0\n"
        yield "".join(f"{command} :{parent + 1}\n" for command, parent in zip(("from", "merge"), parents, strict=False))
        yield "deleteall\n" + "".join(
            f"M 100{mode_and_content[:3]} inline {path}\ndata 1\n{mode_and_content[-1]}\n"
            for path, mode_and_content in files.items()
            if mode_and_content
        )


@pytest.mark.parametrize("seed", range(6))
def test_history_walk_agrees_with_git_log(tmp_path, seed):
    rng, origin, clone = random.Random(seed), tmp_path / "origin", tmp_path / "clone"
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", origin], check=True)
    subprocess.run(
        ["git", "fast-import", "--quiet"],
        cwd=origin,
        input="".join(generate_fast_import_stream(rng, 40)).encode(),
        check=True,
    )
    subprocess.run(["git", "clone", "--quiet", *["--depth=4"] * (seed % 2), origin.as_uri(), clone], check=True)
    (clone / "in").mkdir(exist_ok=True)
    distinct_results, cache = set(), PersistentCache(tmp_path)
    with closing(GitClient.discover_repository(clone / "in" if seed % 3 == 0 else clone)) as git:
        commits = git.run_command("rev-list", "HEAD").split()
        for index in range(25):
            # Ascending commits extend the cached log, and the others replace it.
            commit = commits[-1 - index % len(commits)] if index % 4 else rng.choice(commits)
            selectors = rng.sample([*FILE_PATHS, "in", "deep", "/**/*.md", "/in/*"], rng.randint(1, 9))
            with override_limits(max_git_pathspecs=rng.choice([0, 4, 32])):
                log = read_change_log(git, commit, selectors, "lab", cache, is_full=True)
            chain = git.run_command("rev-list", "--first-parent", "--reverse", commit).split()
            for selector in selectors[:3]:
                pathspec = f":(glob){selector[1:]}" if selector[0] == "/" else selector
                command = ["git", "rev-list", "--first-parent", commit, "--", pathspec]
                expected = subprocess.check_output(command, cwd=git.directory, text=True).split()
                actual = {change.commit.id: change.commit.position for change in log[selector]}
                assert list(actual.items()) == [(commit_id, chain.index(commit_id) + 1) for commit_id in expected]
                distinct_results.add(tuple(expected))
    assert len(distinct_results) > 2
