"""Private content appears in no output file."""

import pytest

from encyclopedia.read.project.front_matter import read_front_matter

PRIVATE_REFERENCES = "[[plan]] ![[plan]] [x](plan.md) ![[secret.png]] ![[hidden.png]]"


@pytest.mark.parametrize(
    "front_matter",
    [
        "---\ndraft: true\n---",
        "---\nDraft: Yes\n---",
        '---\ndraft: "true"\n---',
        "---\npublish: false\n---",
        "---\ndraft: true\ndraft: false\n---",
        "---\npublish: true\ndraft: true\n---",
        "\n---\ndraft: true\n---",
        "\ufeff--- \r\ndraft: true\r\n...",
        "---\rdraft: true\r---",
        "+++\ndraft = true\n+++",
    ],
)
def test_draft_appears_in_no_output(wiki_project, front_matter):
    wiki_project.write_notes(plan=f"{front_matter}\n# Okapi\n\n#okapi [[open]] ![[okapi.png]]", open=PRIVATE_REFERENCES)
    wiki_project.write_file("notes/okapi.png", b"okapi")
    wiki_project.run_command("build")
    assert (
        wiki_project.find_output_files_containing("okapi") == [] and "plan.html" not in wiki_project.read_output_files()
    )
    assert b"kapi" not in (wiki_project.root / ".encyclopedia/cache.db").read_bytes().replace(b"okapi.png", b"")


@pytest.mark.parametrize(
    "front_matter",
    [
        "---\ndraft: maybe\n---",
        "---\ndraft:true\n---",
        "---\ndarft: true\n---",
        "---\ntitle: a: b\ndraft: true\n---",
        "---\ntitle: a\n  draft: true\n---",
        "---\ndraft: true",
        "---\ndraft: [true]\n---",
        "---\na: " + "[" * 20000 + "\n---",
        "+++\ndraft = yes\n+++",
    ],
)
def test_ambiguous_front_matter_is_an_error_and_stays_private_with_the_check_off(wiki_project, front_matter):
    wiki_project.write_notes(plan=f"{front_matter}\nokapi")
    assert wiki_project.collect_diagnostic_codes() == ["bad-front-matter"]
    wiki_project.write_file("entries.toml", '[checks]\nbad-front-matter = "off"\n')
    wiki_project.run_command("build")
    assert wiki_project.find_output_files_containing("okapi") == []


def test_ignored_and_hidden_directories_are_private_with_their_attachments(wiki_project):
    wiki_project.write_notes(
        **{"Private/plan": "okapi", "deep/templates/t": "okapi", ".trash/plan": "okapi"}, open=PRIVATE_REFERENCES
    )
    wiki_project.write_file("notes/Private/secret.png", b"okapi")
    wiki_project.write_file("notes/.obsidian/hidden.png", b"okapi")
    wiki_project.run_command("build")
    assert wiki_project.find_output_files_containing("okapi") == []
    assert set(wiki_project.collect_diagnostic_codes()) == {"dead-link", "missing-attachment"}


@pytest.mark.parametrize("pattern", ["work/diary", "notes/work/", "**/diary", "work/**", "*ary", r"work\\diary"])
def test_ignore_accepts_paths_and_patterns(wiki_project, pattern):
    wiki_project.write_file("entries.toml", f'[site]\nignore = ["{pattern}"]\n')
    wiki_project.write_notes(work__diary__monday="okapi")
    wiki_project.run_command("build")
    assert wiki_project.find_output_files_containing("okapi") == []


def test_attachment_used_only_in_a_comment_is_not_published(wiki_project):
    wiki_project.write_notes(a="Seen [[b]] %% okapi ![[okapi.png]]\n\n## okapi\n%% here. <!-- okapi -->", b="![[a]]")
    wiki_project.write_file("notes/okapi.png", b"okapi")
    wiki_project.run_command("build")
    assert wiki_project.find_output_files_containing("okapi") == []


def test_unlisted_note_has_a_page_and_is_in_no_list(wiki_project):
    wiki_project.write_file("entries.toml", '[site]\nurl = "https://example.org/"\n')
    wiki_project.write_notes(
        d__quiet="---\ntitle: Okapi\nunlisted: true\ntags: shared\n---\n[[loud]]", d__loud="---\ntags: shared\n---\n"
    )
    wiki_project.run_command("build")
    assert wiki_project.find_output_files_containing("okapi") == ["d/quiet.html", "d/quiet.md"]
    assert set(wiki_project.find_output_files_containing("d/quiet")) <= {
        "d/quiet.html",
        "d/quiet.md",
        ".encyclopedia-files",
    }


def test_note_that_becomes_a_draft_is_removed_from_the_site(wiki_project):
    wiki_project.write_notes(plan="---\naliases: okapi\n---\nokapi ![[o.png]]", open="![[plan]]")
    wiki_project.write_file("notes/o.png", b"okapi")
    wiki_project.run_command("build")
    wiki_project.replace_in_file("notes/plan.md", "aliases", "draft: true\naliases")
    wiki_project.run_command("build")
    assert wiki_project.find_output_files_containing("okapi") == []


def test_symlinks_out_of_the_project_are_not_followed(wiki_project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/s.md").write_text("okapi")
    (tmp_path / "outside/s.png").write_text("okapi")
    wiki_project.write_notes(a="![[s.png]] ![[out/s.png]] ![](../../outside/s.png) ![[out/s]] [[../../outside/s]]")
    (wiki_project.root / "notes/s.png").symlink_to(tmp_path / "outside/s.png")
    (wiki_project.root / "notes/out").symlink_to(tmp_path / "outside")
    (wiki_project.root / "notes/loop").symlink_to(wiki_project.root / "notes")
    wiki_project.run_command("build")
    assert wiki_project.find_output_files_containing("okapi") == []
    (wiki_project.root / "notes/s.md").symlink_to(tmp_path / "outside/s.md")
    result = wiki_project.run_command("check", expected_exit_code=1)
    assert "outside-path" in result.stdout and "okapi" not in result.stdout


def test_attachments_with_scripts_are_sanitized_or_omitted(wiki_project):
    link = '<a href=" java\tscript:go()"><set attributeName="href" to="go()"/></a>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg">{link}</svg>'
    wiki_project.write_file("notes/p.svg", svg)
    wiki_project.write_file("notes/p.html", "<script>go()</script>")
    wiki_project.write_notes(a="![[p.svg]] [x](p.html)")
    wiki_project.run_command("build")
    assert wiki_project.find_output_files_containing("go()") == [] and "p.svg" in wiki_project.read_output_files()


def test_notes_directory_at_the_root_excludes_the_output_directory(wiki_project):
    wiki_project.write_file("entries.toml", '[site]\nnotes = "."\n')
    wiki_project.write_file("a.md", "Text.")
    wiki_project.run_command("build")
    first_output = wiki_project.read_output_files()
    wiki_project.run_command("build")
    assert wiki_project.read_output_files() == first_output and "a.html" in first_output


@pytest.mark.parametrize(
    ("yaml", "field", "expected", "has_problems"),
    [
        ("title: no", "title", "no", False),
        ("title: 010", "title", "010", False),
        ("title: [a]", "title", "", True),
        ("date: 2024-3-5T10:00:00Z", "date", "2024-03-05", False),
        ("date: March 5, 2024", "date", "2024-03-05", False),
        ("date: 05/03/2024", "date", "", True),
        ("date: 2024-02-30", "date", "", True),
        ("tags: a, b c", "tags", ("a", "b c"), False),
        ("tags:\n  -\n  - 2024", "tags", ("2024",), False),
        ("tags: {a: b}", "tags", (), True),
        ("unlisted: perhaps", "is_unlisted", True, True),
    ],
)
def test_front_matter_values_are_read_without_yaml_coercion(yaml, field, expected, has_problems):
    front_matter = read_front_matter(f"---\n{yaml}\n---\n")
    assert (getattr(front_matter, field), bool(front_matter.problems), front_matter.is_private) == (
        expected,
        has_problems,
        False,
    )


@pytest.mark.parametrize(
    "front_matter",
    [
        "---\nprivate: true\n---",
        "---\ndg-publish: false\n---",
        "---\npassword: sesame\n---",
        "---\nexcalidraw-plugin: parsed\n---",
        "%% to do %%\n<!-- later -->\n---\ndraft: true\n---",
        "<%* move() %>\n---\npublish: false\n---",
    ],
)
def test_privacy_markers_of_other_publishers_are_honored(wiki_project, front_matter):
    wiki_project.write_notes(plan=f"{front_matter}\nokapi", open=PRIVATE_REFERENCES)
    wiki_project.run_command("build")
    assert (
        wiki_project.find_output_files_containing("okapi") == [] and "plan.html" not in wiki_project.read_output_files()
    )


@pytest.mark.parametrize(
    "text", ["---\nprivate: false\npassword:\n---\n", "---\npublished: 2024-01-02\n---\n", "%% a %%\n\n---\n\nText."]
)
def test_front_matter_that_only_resembles_a_privacy_marker_is_public(text):
    assert not read_front_matter(text).is_private


def test_comments_in_front_matter_are_removed(wiki_project):
    front_matter = "title: Lift %%okapi%%\ndescription: Short <!-- okapi --> one %% okapi\naliases: [up %%okapi%%]\n"
    wiki_project.write_notes(a=f"---\n{front_matter}tags: x %%okapi, okapi%%, y\n---\n", b="[[up]] [[lift]]")
    wiki_project.run_command("build")
    assert wiki_project.find_output_files_containing("okapi") == [] and {
        "special/tag/x.html",
        "special/tag/y.html",
    } <= set(wiki_project.read_output_files())
    assert [(diagnostic["code"], diagnostic["line"]) for diagnostic in wiki_project.collect_diagnostics()] == [
        ("unclosed-comment", 3)
    ]


@pytest.mark.parametrize(
    "line", ['title = "A %%b%%"', 'title = "A"\naliases = ["%%b%%"]', 'title = "A"\ntags = "%%a, b%%"']
)
def test_comment_in_an_entry_title_alias_or_tag_is_removed(wiki_project, line):
    wiki_project.write_file("entries.toml", f'[[entry]]\nid = "a"\ndefinition = "Text."\n{line}\n')
    assert wiki_project.build_and_read_page("a").count_elements("h1") == 1
    assert not wiki_project.find_output_files_containing("%%b") and not wiki_project.find_output_files_containing("b%%")


def test_data_of_drawings_canvases_and_bases_is_not_published(wiki_project):
    for name in ("a.canvas", "b.base", "c.excalidraw", "d.excalidraw.md"):
        wiki_project.write_file(f"notes/{name}", "okapi")
    wiki_project.write_file("notes/d.excalidraw.png", b"png")
    wiki_project.write_notes(page="![[a.canvas]] [[b.base]] ![[c.excalidraw]] ![[d.excalidraw|200]]")
    page = wiki_project.build_and_read_page("page")
    assert (
        wiki_project.find_output_files_containing("okapi") == []
        and wiki_project.collect_diagnostic_codes() == ["missing-attachment"] * 3
    )
    assert [attrs["src"] for tag, attrs in page.start_tags if tag == "img"] == ["d.excalidraw.png"]


def test_editor_metadata_is_removed_from_svg_without_a_warning(wiki_project):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:i="http://www.inkscape.org/namespaces/inkscape"'
    children = '<metadata>okapi</metadata><i:effect only_selected="false"/><text>seen</text>'
    wiki_project.write_file(
        "notes/p.svg", f'<svg {namespaces} i:export-filename="okapi" content="okapi">{children}</svg>'
    )
    wiki_project.write_notes(a="![[p.svg]]")
    wiki_project.run_command("build")
    assert (
        wiki_project.find_output_files_containing("okapi") == []
        and "seen" in wiki_project.read_file("site/p.svg")
        and wiki_project.collect_diagnostics() == []
    )


def test_note_named_templates_is_published_and_link_to_ignored_note_reports_the_reason(wiki_project):
    wiki_project.write_notes(cpp__Templates="Generic code.", Private="okapi", a="[[Templates]] [[Private]]")
    assert (
        "cpp/Templates.html" in wiki_project.build_and_read_page("a").list_links()
        and wiki_project.find_output_files_containing("okapi") == []
    )
    (problem,) = wiki_project.collect_diagnostics()
    assert "ignored" in problem["message"]


def test_opt_in_publishes_only_notes_marked_for_publishing(wiki_project):
    wiki_project.write_file("entries.toml", "[site]\nopt_in = true\n")
    wiki_project.write_notes(
        open=f"---\npublish: true\n---\n{PRIVATE_REFERENCES}", garden="---\ndg-publish: true\n---\n", plan="okapi"
    )
    wiki_project.write_notes(dated="---\ndate: okapi\n---\n", both="---\npublish: true\ndraft: true\n---\nokapi")
    wiki_project.run_command("build")
    assert wiki_project.find_output_files_containing("okapi") == [] and {"open.html", "garden.html"} <= set(
        wiki_project.read_output_files()
    )
    assert "bad-metadata" not in wiki_project.collect_diagnostic_codes()
