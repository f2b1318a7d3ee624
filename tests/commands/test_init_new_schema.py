"""The `init`, `new` and `schema` commands."""

import json
import re
import subprocess
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
import yaml
from harness import format_entry_toml
from jsonschema import Draft7Validator

WORKFLOW_PATH = ".github/workflows/encyclopedia.yml"
GLOSSARY = "**Lift.** A ratio.\n\n**C++.** A language.\n\n**정밀도.** A share.\n"


def read_workflow_steps(project):
    return {
        step.get("name", ""): step
        for step in yaml.safe_load(project.read_file(WORKFLOW_PATH))["jobs"]["build"]["steps"]
    }


def test_starter_project_builds_strictly_and_has_a_checked_example(project):
    project.run_command("init", "--title", 'The "A\\B" book')
    project.run_command("build", "--strict")
    assert 'The "A\\B" book' in project.read_page("index").text
    assert project.get_page_status("precision")["examples"][0]["state"] == "checked"
    assert project.find_broken_links() == []


def test_init_overwrites_nothing_and_git_still_ignores_the_site(project):
    files = {
        ".gitignore": "*.log",
        "entries.toml": format_entry_toml("a"),
        WORKFLOW_PATH: "mine",
        "entries.schema.json": "{}",
    }
    for path, text in files.items():
        project.write_file(path, text)
    project.run_command("init")
    project.run_command("build")
    project.commit_all()
    assert {path: project.read_file(path) for path in files} == files
    assert set(project.run_git("ls-files").split()) == set(files)


def test_init_configures_the_book_and_lists_its_glossary_headwords(project):
    project.write_file("chapters/01-start.md", "# Start\n\nLift matters.\n")
    project.write_file("chapters/glossary.md", GLOSSARY)
    assert "3 terms: Lift, C++, 정밀도" in project.run_command("init").stdout
    project.run_command("build", "--strict")
    assert project.find_output_files_containing("A ratio") == []
    project.run_command("new", "lift")
    assert "2 entries" in project.run_command("new", "--glossary").stdout
    project.run_command("build", "--strict")
    assert "Start" in project.read_page("lift").sections["Used in"]
    assert "A language" in project.read_page("c++").text and "A share" in project.read_page("정밀도").text


@pytest.mark.parametrize("flags", [(), ("--all-notes",)])
def test_vault_notes_are_published_only_with_all_notes(project, flags):
    project.write_file(".obsidian/daily-notes.json", '{"folder": "Days"}')
    project.write_file("Days/monday.md", "zdiary")
    project.write_file("Idea.md", "zidea")
    project.run_command("init", *flags)
    project.run_command("build", "--strict")
    assert bool(project.find_output_files_containing("zidea")) == bool(flags)
    assert project.find_output_files_containing("zdiary") == []


@pytest.mark.parametrize(
    ("config_name", "settings", "is_published"),
    [
        ("quartz.config.ts", 'ignorePatterns: ["work", ".obsidian"],', True),
        ("quartz.config.yaml", "configuration:\n  ignorePatterns:\n    - work\n    - '.obsidian'\n  theme: x\n", True),
        ("quartz.config.ts", "ignorePatterns: [], filters: [Plugin.ExplicitPublish()]", False),
        ("quartz.config.ts", "ignorePatterns: SECRETS,", False),
    ],
)
def test_notes_ignored_by_quartz_or_git_stay_private(project, config_name, settings, is_published):
    project.write_file(config_name, settings)
    project.write_file(".gitignore", "/content/local\n")
    for path, word in {"a": "zopen", "work/b": "zshut", "local/c": "zshut", "private/d": "zshut"}.items():
        project.write_file(f"content/{path}.md", word)
    project.commit_all()
    project.run_command("init")
    project.run_command("build")
    assert bool(project.find_output_files_containing("zopen")) == is_published
    assert project.find_output_files_containing("zshut") == []


@pytest.mark.parametrize(
    ("url", "is_public"),
    [
        ("https://example.org/me/tool.git", True),
        ("https://me:secret@example.org/tool", False),
        ("https://example.org/tool?token=secret", False),
        ("ssh://git@example.org/tool", False),
        ("https://forge.internal/tool", False),
        ("file:///home/me/tool", False),
    ],
)
def test_workflow_records_only_a_public_source_url(project, monkeypatch, url, is_public):
    direct_url_json = json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": "a" * 40}})
    monkeypatch.setattr(metadata.PathDistribution, "read_text", lambda self, name: direct_url_json)
    project.run_command("init")
    assert (
        read_workflow_steps(project)["Install encyclopedia"]["env"]["RECORDED"] == f"git+{url}@{'a' * 40}" * is_public
    )


def test_workflow_names_the_missing_variable_and_does_not_replace_another_site(project):
    project.write_file(".github/workflows/deploy.yml", "uses: actions/deploy-pages@v4")
    project.run_command("init")
    script = read_workflow_steps(project)["Install encyclopedia"]["run"]
    result = subprocess.run(["sh", "-ec", script], capture_output=True, text=True)
    assert result.returncode == 1 and "ENCYCLOPEDIA_SOURCE" in result.stdout
    assert "\non: workflow_dispatch\n" in project.read_file(WORKFLOW_PATH)


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_new_preserves_existing_bytes_and_line_endings(project, line_ending):
    old_text = ("\ufeff# Mine\n" + format_entry_toml("a").strip() + "  # last").replace("\n", line_ending)
    project.write_file("entries.toml", old_text)
    definition = 'It\'s $\\frac{1}{2}$ of "b",\nunder $\\nu$.'
    project.run_command("new", "Half", "way", "--definition", definition, "--kind", "Result")
    new_text = project.read_file("entries.toml")
    assert new_text.startswith(old_text) and new_text.count("\n") == new_text.count(line_ending)
    expected_entry = {"id": "half-way", "title": "Half way", "kind": "result", "definition": definition}
    assert tomllib.loads(new_text[1:])["entry"][1] == expected_entry
    assert project.collect_diagnostic_codes() == []


def test_new_derives_ids_and_publishes_no_placeholder(project):
    project.write_file("entries.toml", "")
    ids_by_title = {"Youden’s J": "youdens-j", "हिन्दी शब्द": "हिन्दी-शब्द", "Index": "index-entry", "../F₁?": "f1"}
    for title in ids_by_title:
        project.run_command("new", title)
    assert [entry["id"] for entry in tomllib.loads(project.read_file("entries.toml"))["entry"]] == list(
        ids_by_title.values()
    )
    assert project.collect_diagnostic_codes() == ["missing-key"] * len(ids_by_title)


@pytest.mark.parametrize(
    ("text", "title", "expected_message"),
    [
        (format_entry_toml("Lift"), "lift", "taken"),
        (format_entry_toml("a", 'aliases = ["gain"]'), "Gain", "alias"),
        ("", "Note", "notes/note.md"),
        ("", "???", "no id"),
        ("[[entry", "B", "cannot be read"),
        ("entry = []", "B", "cannot follow"),
    ],
)
def test_rejected_new_command_changes_nothing(project, text, title, expected_message):
    project.write_file("entries.toml", text)
    project.write_file("notes/note.md", "Text.")
    assert expected_message in project.run_command("new", title, expected_exit_code=1).stderr
    assert project.read_file("entries.toml") == text


def test_schema_agrees_with_the_reader(project):
    project.run_command("init")
    assert project.read_file("entries.toml").startswith("#:schema ./entries.schema.json\n")
    assert project.run_command("schema").stdout == project.read_file("entries.schema.json")
    schema = json.loads(project.read_file("entries.schema.json"))
    Draft7Validator.check_schema(schema)

    def list_schema_errors(text):
        document = json.loads(json.dumps(tomllib.loads(text), default=str))
        return [error.message for error in Draft7Validator(schema).iter_errors(document)]

    repository_root = Path(__file__).parents[2]
    for file in (
        project.root / "entries.toml",
        *repository_root.glob("entries.toml"),
        *repository_root.glob("entries/*.toml"),
    ):
        assert list_schema_errors(file.read_text(encoding="utf-8")) == []
    valid_lines = ['tags = "a"', "reviewed = 2024-01-02", "aliases = [0.10]", 'example = "Text."', 'kind = "Result"']
    invalid_lines = ['tilte = "a"', 'kind = "thing"', 'strict = "no"', "known_as = [1]", '[checks]\nnope = "off"']
    for line in valid_lines + invalid_lines:
        project.write_file("entries.toml", format_entry_toml("a", line))
        assert (
            (not list_schema_errors(format_entry_toml("a", line)))
            == (project.run_command("check", expected_exit_code=None).exit_code == 0)
            == (line in valid_lines)
        )


def test_workflow_builds_with_a_sibling_repository(project):
    project.write_file("entries.toml", '[repos]\nlab = "../lab"\n' + format_entry_toml("a", 'evidence = "lab/runs.md"'))
    project.run_command("init")
    project.write_file(".other/runs.md", "One.\n")
    project.commit_all(".other")
    project.write_file(WORKFLOW_PATH, re.sub(r"(?m)^(      )# (?=- |  )", r"\1", project.read_file(WORKFLOW_PATH)))
    checkout_step, move_step = yaml.safe_load(project.read_file(WORKFLOW_PATH))["jobs"]["build"]["steps"][1:3]
    assert (checkout_step["with"]["path"], checkout_step["with"]["fetch-depth"]) == (".other", 0)
    subprocess.run(["sh", "-ec", move_step["run"]], cwd=project.root, check=True)
    assert project.collect_diagnostic_codes() == []


def test_workflow_checks_out_each_github_clone_once_and_names_no_private_book(project):
    for name in ("lab", "secret"):
        project.write_file(f"{name}/runs/one.md", "One.\n")
        project.commit_all(name)
        project.run_git("remote", "add", "origin", f"git@github.com:someone/{name}.git", repo=name)
    settings = """[repos]
lab = "../lab"
runs = "../lab/runs"
absent = "../absent"
linked = { external = true, url = "https://example.org/linked" }
book = { path = "../secret", links = { "(.*)" = 'https://example.org/\\1' } }
secret = "../secret/runs"
"""
    project.write_file("site-source/entries.toml", settings)
    result = project.run_command("init", str(project.root / "site-source"))
    assert "does not check out absent, book, secret:" in result.stdout
    workflow = project.read_file(f"site-source/{WORKFLOW_PATH}")
    checkout_step, move_step, next_step = yaml.safe_load(workflow)["jobs"]["build"]["steps"][1:4]
    assert checkout_step["with"]["repository"] == "someone/lab"
    assert next_step["uses"].startswith("actions/setup-python")
    project.write_file("runner/workspace/.other/runs/one.md", "One.\n")
    subprocess.run(["sh", "-ec", move_step["run"]], cwd=project.root / "runner/workspace", check=True)
    assert (project.root / "runner/lab/runs/one.md").exists()


def test_init_rejects_the_notes_directory_of_another_project(project):
    project.run_command("init")
    assert "is the notes directory of a project" in project.run_command("init", "notes", expected_exit_code=1).stderr
    assert [path.name for path in (project.root / "notes").iterdir()] == ["choosing-a-measure.md"]
