"""The CLI, the Python API, and the examples in their documentation."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import format_entry_toml

from encyclopedia import api
from encyclopedia.cli import COMMANDS

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"


def read_code_blocks(file_name, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```$", (DOCS_DIRECTORY / file_name).read_text(encoding="utf-8"), re.M | re.S
    )


def test_tutorial_commands_print_the_documented_output(tmp_path):
    script = f'encyclopedia() {{ "{sys.executable}" -m encyclopedia "$@"; }}\n' + "".join(
        read_code_blocks("tutorial.md", "sh")
    )
    result = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert result.returncode == 0, result.stdout
    expected_parts = [
        part.strip() for block in read_code_blocks("tutorial.md", "text") for part in re.split("[…\n]", block)
    ]
    assert expected_parts and [part for part in expected_parts if part not in result.stdout] == [], result.stdout


def test_every_option_is_documented(project):
    sections = dict(
        re.findall(r"^## `(\w+)`\n(.*?)(?=^## )", (DOCS_DIRECTORY / "commands.md").read_text("utf-8"), re.M | re.S)
    )
    for command in COMMANDS:
        usage = project.run_command(command, "--help").stdout.partition("\n\n")[0]
        options = set(re.findall(r"--[a-z-]+", usage)) - {"--project", "--sources", "--jobs"}
        assert {option for option in options if option not in sections[command]} == set(), command


def list_heading_anchors(path):
    """Return the anchors that GitHub gives to the headings of the Markdown file at `path`."""
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_relative_links_in_the_manual_resolve():
    dead_links = []
    for path in (DOCS_DIRECTORY.parent / "README.md", *DOCS_DIRECTORY.glob("*.md")):
        prose = re.sub(r"(`+).*?\1", "", path.read_text("utf-8"), flags=re.S)
        for file_name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = path.parent / (file_name or path.name)
            if not target.exists() or (anchor and anchor not in list_heading_anchors(target)):
                dead_links.append((path.name, file_name, anchor))
    assert dead_links == []


def test_help_does_not_import_command_implementations():
    code = "import sys\nfrom encyclopedia.cli import main\ntry: main(['--help'])\nfinally: print(*sys.modules)"
    module_names = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "encyclopedia.cli.serve" in module_names and {"msgspec", "encyclopedia.commands"}.isdisjoint(module_names)


def test_program_does_not_load_entry_modules_for_notes(project):
    project.write_file("entries.toml", '[site]\ntitle = "Notes"\n')
    project.write_file("notes/one.md", "Text.")
    setup_code = "import atexit, sys\natexit.register(lambda: print(*sys.modules, flush=True))"
    command = [sys.executable, "-c", f"{setup_code}\nfrom encyclopedia.__main__ import run\nrun()", "build"]
    module_names = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True).stdout.split()
    assert "encyclopedia.check.project" in module_names and "encyclopedia.check.entries" not in module_names


def test_usage_error_exits_with_code_2(project):
    assert "did you mean 'build'" in project.run_command("biuld", expected_exit_code=2).stderr
    assert "examples:" in project.run_command(expected_exit_code=2).stderr
    project.run_command("publish", "--to", "x", "--branch", "y", expected_exit_code=2)


@pytest.mark.parametrize("command", ["--help", "schema", "check"])
def test_closed_stdout_pipe_prints_no_error(project, spawn_command, command):
    project.write_file("entries.toml", format_entry_toml("a"))
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    process = spawn_command(command, stdout=write_descriptor)
    os.close(write_descriptor)
    assert process.stderr.read() == "" and process.wait() in (0, 1)


def test_sigint_exits_silently_and_leaves_no_temporary_files(project, spawn_command):
    project.write_file("entries.toml", format_entry_toml("a"))
    project.write_file("../browser", '#!/bin/sh\nkill -INT "$PPID"\nexec sleep 60\n')
    (project.root / "../browser").chmod(0o755)
    process = spawn_command("pdf", "--browser", "../browser")
    assert (process.communicate(), process.returncode) == (("", ""), 130)
    assert {path.name for path in project.root.iterdir()} == {".encyclopedia", "entries.toml"}


def test_api_matches_the_commands_and_prints_nothing(project, capsys):
    with pytest.raises(api.Refusal, match="not a project"):
        api.check(project.root)
    project.write_file("entries.toml", format_entry_toml("a", definition="See [[nothing]]."))
    assert [(problem.code, problem.line) for problem in api.check(project.root)] == [("dead-link", 4)]
    assert not api.build(project.root, strict=True).ok and not project.site_directory.exists()
    assert "a.html" in api.build(project.root).written and api.build(str(project.root)).written == ()
    assert [(status.id, status.review) for status in api.status(project.root)] == [("a", "unreviewed")]
    assert capsys.readouterr() == ("", "")


def test_documented_api_example_runs(project, capsys, monkeypatch):
    project.run_command("init", "measures")
    monkeypatch.chdir(project.root)
    exec("".join(read_code_blocks("api.md", "python")), {})
    assert "precision unreviewed" in capsys.readouterr().out


def test_project_with_only_notes_does_not_import_the_book_readers(project):
    project.write_file("entries.toml", "")
    project.write_file("notes/a.md", "Text.")
    code = "import sys\nfrom encyclopedia.cli import main\nmain(['build'])\nprint(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", code], cwd=project.root, capture_output=True, text=True, check=True)
    module_names = result.stdout.split()
    assert "encyclopedia.read.stage" in module_names and "encyclopedia.read.books" not in module_names
