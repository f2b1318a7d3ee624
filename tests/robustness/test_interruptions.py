"""Commands that are killed, run concurrently or given oversized input."""

import os
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import Project, format_entry_toml

from encyclopedia import api

# Runs the command in argv[2:], and exits without cleanup just before file system write number argv[1].
# If the command finishes first, prints the number of writes.
KILL_SCRIPT = """
import os, sys
from encyclopedia.cli import main
remaining_count = int(sys.argv[1])
def count_operation(event, arguments):
    global remaining_count
    if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir") or (event == "open" and arguments[1] in ("w", "x")):
        remaining_count -= 1
        if remaining_count == 0:
            os._exit(99)
sys.addaudithook(count_operation)
exit_code = main(sys.argv[2:])
print(int(sys.argv[1]) - remaining_count)
sys.exit(exit_code)
"""


def run_and_kill(project, operation_number, *command):
    return subprocess.run(
        [sys.executable, "-c", KILL_SCRIPT, str(operation_number), *command],
        cwd=project.root,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("command", [("build",), ("pin",), ("review", "beta", "--by", "X")])
def test_command_killed_at_any_point_can_be_rerun(sample_project, tmp_path, command):
    sample_project.commit_all("lab")
    sample_project.run_command("build")
    sample_project.run_command("review", "alpha", "--by", "X")
    sample_project.write_file("lab/log.md", "new\n" + sample_project.read_file("lab/log.md"))
    sample_project.write_file("entries/more.toml", format_entry_toml("more", 'evidence = "lab/log.md:1"'))
    (sample_project.root / "notes/sub/two.md").unlink()

    def copy_project():
        shutil.rmtree(tmp_path / "trial", ignore_errors=True)
        return Project(shutil.copytree(sample_project.root, tmp_path / "trial"))

    def run_to_completion(project):
        project.run_command(*command)
        project.run_command("build")
        source_paths = ("entries.toml", "notes/one.md", "encyclopedia.lock", "reviews.toml")
        return project.read_output_files(), [project.read_file(file) for file in source_paths]

    operation_count = int(run_and_kill(copy_project(), 10**6, *command).stdout.split()[-1])
    expected = run_to_completion(copy_project())
    kill_count = 0
    for operation_number in sorted({1 + (operation_count - 1) * part // 7 for part in range(8)}):
        project_copy = copy_project()
        kill_count += run_and_kill(project_copy, operation_number, *command).returncode == 99
        for file in ("entries.toml", "encyclopedia.lock", "reviews.toml"):
            assert tomllib.loads(project_copy.read_file(file))
        assert run_to_completion(project_copy) == expected
    assert kill_count >= 5


def test_next_build_removes_staging_files_of_a_killed_first_build(sample_project, build_without_cache):
    assert run_and_kill(sample_project, 40, "build").returncode == 99 and not sample_project.site_directory.exists()
    assert list(sample_project.root.glob(".encyclopedia-staging*/site/*"))
    sample_project.run_git("init", "--quiet")
    assert "staging" not in sample_project.run_git("status", "--short")
    sample_project.run_command("build")
    assert sample_project.read_output_files() == build_without_cache(sample_project) and not list(
        sample_project.root.glob(".encyclopedia-staging*")
    )


def test_concurrent_commands_are_serialized(sample_project, build_without_cache):
    commands = [("build",), ("build",), *(("review", page_id, "--by", "X") for page_id in ("alpha", "beta", "delta"))]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "encyclopedia", *arguments], cwd=sample_project.root, stdout=subprocess.DEVNULL
        )
        for arguments in commands
    ]
    assert [process.wait() for process in processes] == [0] * len(commands)
    assert set(tomllib.loads(sample_project.read_file("reviews.toml"))["review"]) == {"alpha", "beta", "delta"}
    sample_project.run_command("build")
    assert sample_project.read_output_files() == build_without_cache(sample_project)


@pytest.mark.skipif(os.name != "posix", reason="resource limits need POSIX")
@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        ("entries.toml", "a = " + "[" * 200_000, "file-limit"),
        ("entries.toml", "a = " + "[[]," * 100_000, "file-limit"),
        ("entries.toml", "a" + ".a" * 100_000 + " = 1", "file-limit"),
        ("entries.toml", 'a = "' + "\\" * 400_001, "bad-toml"),
        ("entries.toml", "a = 1e99999999999999999999", "bad-toml"),
        ("notes/n.md", "---\n" + "? " * 40_000 + "\n---\n", "bad-front-matter"),
        ("notes/n.md", "a" * 5_000_001, "file-limit"),
        ("notes/n.md", "> " * 50_000 + "x", "text-limit"),
        ("notes/n.md", "$" + "\\frac{" * 6000 + "}" * 6000 + "$", "text-limit"),
        ("notes/n.md", b"caf\xe9", "bad-encoding"),
        ("notes/n.md", "draft".encode("utf-16-le"), "bad-encoding"),
    ],
    ids=range(11),
)
def test_input_over_a_limit_is_rejected_in_bounded_time_and_memory(project, path, text, code):
    import resource

    def set_resource_limits():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    project.write_file("entries.toml", "")
    project.write_file(path, text)
    command = [sys.executable, "-m", "encyclopedia", "check", "--strict"]
    result = subprocess.run(command, cwd=project.root, capture_output=True, text=True, preexec_fn=set_resource_limits)
    assert (result.returncode, result.stderr) == (1, "")
    assert f"[{code}]" in result.stdout and path in result.stdout and len(result.stdout) < 5000


def test_concurrent_builds_in_threads_are_independent(sample_project, build_without_cache, tmp_path):
    expected = build_without_cache(sample_project)
    copies = [Project(shutil.copytree(sample_project.root, tmp_path / str(number))) for number in range(4)]
    switch_interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as executor:
            assert all(build_result.ok for build_result in executor.map(api.build, [copy.root for copy in copies]))
    finally:
        sys.setswitchinterval(switch_interval)
    assert all(copy.read_output_files() == expected for copy in copies)
