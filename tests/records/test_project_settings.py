"""The settings `sources`, `required`, `registries` and [redirects], and the diagnostics for missing settings."""

import pytest
from harness import Project, format_entry_toml

from encyclopedia import api

REGISTRY = """[[transformation]]
id = "rescale"
family = "rescaling"
entered = "2026-01-01"

[[test]]
transformation = "rescale"
claim = "The rank is unchanged."
outcome = "survived"
record = "lab/runs.md:1"
entries = ["rank"]
"""
REGISTRY_PATH = "lab/claims/transformations/scale.toml"
REGISTRY_SETTING = 'registries = ["lab/claims/transformations/*.toml"]'


@pytest.fixture
def nested_project(project):
    """Return a project two levels below the repositories `lab` and `data`."""
    project.write_file("lab/runs.md", "It held.\n")
    project.write_file("data/a.md", "Data.\n")
    return Project(project.root / "home/encyclopedia")


def write_entries(project, *site_lines):
    settings = "\n".join(["[site]", *site_lines, "[repos]", 'lab = "lab"', 'data = "data"', ""])
    project.write_file("entries.toml", settings + format_entry_toml("rank", 'evidence = "lab/runs.md:1"'))


def test_sources_setting_applies_to_commands_and_the_api(nested_project, project):
    write_entries(nested_project, 'sources = "../.."')
    project.commit_all("lab")
    nested_project.commit_all()
    assert api.build(nested_project.root, strict=True).ok
    project.write_file("lab/runs.md", "New.\nIt held.\n")
    nested_project.run_command("pin")
    assert "lab/runs.md:2" in nested_project.read_file("entries.toml")


def test_sources_option_overrides_the_setting(nested_project):
    write_entries(nested_project, 'sources = "absent"')
    nested_project.run_command("check", "--sources", "../..")


def test_missing_sources_setting_gives_one_diagnostic(nested_project):
    write_entries(nested_project)
    (diagnostic,) = nested_project.collect_diagnostics()
    assert diagnostic["code"] == "missing-repo"
    assert 'sources = "../.."' in diagnostic["hint"]


@pytest.mark.parametrize(
    ("settings", "selector", "message"),
    [
        ("", 'glossary = "x"\nequations = ["1.1"]\nbook_records = ["a"]\nbook_terms = ["b"]', "has no book"),
        ("[book]\n", 'ledger = ["A"]', "has no ledger"),
        ("[book]\n", 'glossary = "x"', "has no glossary"),
        ("[book]\nchapters = []\n", 'equations = ["1.1"]', "has no chapters"),
    ],
)
def test_missing_book_setting_gives_one_diagnostic(project, settings, selector, message):
    if settings:
        project.write_file("chapters/ch1.md", "# One\n")
    project.write_file("entries.toml", settings + "".join(format_entry_toml(name, selector) for name in "abc"))
    (diagnostic,) = project.collect_diagnostics()
    assert diagnostic["severity"] == "error"
    assert f"{message}, so selectors fail in 3 entries" in diagnostic["message"]
    assert project.get_page_status("c")["state"] == "unavailable"


def test_wrong_selectors_are_reported_separately(project):
    project.write_file("chapters/ch1.md", "# One\n")
    project.write_file("entries.toml", "".join(format_entry_toml(name, 'equations = ["1.1"]') for name in "ab"))
    assert project.collect_diagnostic_codes() == ["unknown-equation"] * 2


def test_registry_in_a_repository_is_shown_with_its_permalink(nested_project, project):
    project.write_file(REGISTRY_PATH, REGISTRY)
    commit = project.commit_all("lab")
    project.run_git("remote", "add", "origin", "https://github.com/example/lab", repo="lab")
    write_entries(nested_project, 'sources = "../.."', REGISTRY_SETTING)
    nested_project.run_command("build", "--strict")
    page = nested_project.read_page("rank")
    assert "The rank is unchanged." in page.text
    assert f"https://github.com/example/lab/blob/{commit}/claims/transformations/scale.toml" in page.list_links()


def test_review_of_a_registry_claim_survives_moving_the_repository(nested_project, project):
    project.write_file(REGISTRY_PATH, REGISTRY)
    write_entries(nested_project, 'sources = "../.."', REGISTRY_SETTING)
    nested_project.run_command("review", "rank", "--by", "A")
    (project.root / "lab").rename(project.root / "moved")
    nested_project.replace_in_file("entries.toml", 'lab = "lab"', 'lab = "moved"')
    assert nested_project.collect_diagnostics() == []
    project.replace_in_file("moved/claims/transformations/scale.toml", "unchanged", "stable")
    assert nested_project.collect_diagnostic_codes() == ["review-suspect"]


def test_unread_registry_is_reported_unless_registries_is_empty(nested_project, project):
    project.write_file(REGISTRY_PATH, REGISTRY)
    project.write_file("data/claims/transformations/other.toml", REGISTRY.replace('"rank"', '"elsewhere"'))
    write_entries(nested_project, 'sources = "../.."')
    (diagnostic,) = nested_project.collect_diagnostics()
    assert diagnostic["code"] == "unread-registry"
    assert '"lab/claims/transformations/*.toml"' in diagnostic["hint"]
    write_entries(nested_project, 'sources = "../.."', "registries = []")
    assert nested_project.collect_diagnostics() == []


def test_registry_that_two_patterns_match_is_read_once(project):
    project.write_file("runs.md", "It held.\n")
    project.write_file("claims/transformations/scale.toml", REGISTRY)
    settings = '[site]\nregistries = ["claims/transformations/*.toml", "lab/claims/*/*.toml"]\n[repos]\nlab = "."\n'
    project.write_file("entries.toml", settings + format_entry_toml("rank"))
    project.run_command("build", "--strict")
    assert project.read_file("site/rank.md").count("The rank is unchanged.") == 1


def test_claims_of_an_absent_repository_are_not_shown_as_none(project):
    settings = f'[site]\n{REGISTRY_SETTING}\n[repos]\nlab = "lab"\n[checks]\nmissing-repo = "warning"\n'
    project.write_file("entries.toml", settings + format_entry_toml("rank"))
    assert project.collect_diagnostic_codes() == ["missing-repo"]
    assert project.get_page_status("rank")["state"] == "unavailable"


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ('entries = ["rank"]', 'entry = ["rank"]', "unknown-key"),
        ("family", "famly", "unknown-key"),
        ("]]", "]", "bad-toml"),
    ],
)
def test_registry_error_is_located_in_its_file(nested_project, project, old, new, code):
    project.write_file(REGISTRY_PATH, REGISTRY.replace(old, new, 1))
    write_entries(nested_project, 'sources = "../.."', REGISTRY_SETTING)
    (diagnostic,) = nested_project.collect_diagnostics()
    assert (diagnostic["code"], diagnostic["file"]) == (code, f"../../{REGISTRY_PATH}")
    assert diagnostic["line"] == REGISTRY[: REGISTRY.index(old)].count("\n") + 1


def test_required_keys_are_checked_for_the_site_and_for_a_volume(project):
    entries = [format_entry_toml("inline", 'example = "One."'), format_entry_toml("listed"), format_entry_toml("bare")]
    entries.append(format_entry_toml("old", 'retired = "Gone."'))
    project.write_file("entries.toml", '[site]\nrequired = ["example"]\n' + "".join(entries))
    project.write_file("examples.toml", 'listed = "Two."\nextra = "Three."\n')
    volume = '[volume]\nchapters = []\nrequired = ["conditions"]\n'
    project.write_file("volumes/two.toml", volume + format_entry_toml("extra"))
    messages = [diagnostic["message"] for diagnostic in project.collect_diagnostics()]
    assert messages == ['the entry "bare" needs `example`', 'the entry "extra" needs `conditions`']


@pytest.mark.parametrize("key", ["exampel", "kind"])
def test_key_that_cannot_be_required_gives_one_diagnostic(project, key):
    project.write_file("entries.toml", f'[site]\nrequired = ["{key}"]\n' + "".join(map(format_entry_toml, "ab")))
    assert [(item["code"], item["line"]) for item in project.collect_diagnostics()] == [("bad-value", 2)]


def test_redirects_lead_to_entries_sections_and_generated_pages(project):
    redirects = '[redirects]\n"/list.html" = "special/provenance"\n"old/dir/" = "rank"\npart = "guide#Usage"\n'
    project.write_file("entries.toml", redirects + format_entry_toml("rank"))
    project.write_file("notes/guide.md", "## Usage\n\nText.\n")
    project.run_command("build", "--strict")
    assert "special/provenance.html" in project.read_page("list").list_links()
    assert "../../rank.html" in project.read_page("old/dir/index").list_links()
    assert "guide.html#usage" in project.read_page("part").list_links()


@pytest.mark.parametrize(
    "line",
    [
        'old = "absent"',
        'old = "draft"',
        'old = "rank#Absent"',
        'old = "special/ledger#x"',
        'old = "https://example.org/"',
        'RANK = "index"',
        'ranking = "index"',
        '"special/x" = "rank"',
        '"../x" = "rank"',
        '"a#b" = "rank"',
        '"/" = "rank"',
    ],
)
def test_invalid_redirect_is_an_error(project, line):
    project.write_file("entries.toml", f"[redirects]\n{line}\n" + format_entry_toml("rank", 'aliases = ["ranking"]'))
    project.write_file("notes/draft.md", "---\ndraft: true\n---\nText.\n")
    assert [(item["code"], item["line"]) for item in project.collect_diagnostics()] == [("bad-redirect", 2)]
