"""`init` in the repository of a book."""

import tomllib

import pytest

WORKFLOW_PATH = ".github/workflows/encyclopedia.yml"
DEFINITION = "\\begin{definition}[Variance]\\label{def:variance}The mean squared deviation.\\end{definition}\n"
PREAMBLE = "\\documentclass{book}\n\\newtheorem{definition}{Definition}\n"


def format_latex(body=DEFINITION, preamble=PREAMBLE, heading="chapter"):
    return f"{preamble}\\begin{{document}}\n\\{heading}{{Spread}}\n{body}\\end{{document}}\n"


def create_mdbook(directory="", text="Some text.\n"):
    return {
        f"{directory}book.toml": '[book]\ntitle = "Chance"\n',
        f"{directory}src/SUMMARY.md": "# Summary\n\n- [Spread](spread.md)\n",
        f"{directory}src/spread.md": f"# Spread\n\n{text}",
    }


def create_quarto_book(directory=""):
    return {
        f"{directory}_quarto.yml": "project:\n  type: book\nbook:\n  title: Chance\n  chapters: [index.qmd]\n",
        f"{directory}index.qmd": "# Spread\n\n" + "Some text.\n" * 10,
    }


def write_files(project, files):
    for path, text in files.items():
        project.write_file(path, text)


def read_settings(project, path="entries.toml"):
    return tomllib.loads(project.read_file(path))


def list_paths(project):
    return sorted(project.root.rglob("*"))


def test_latex_book_gets_pages_from_the_commands_that_init_names(project):
    body = DEFINITION + "".join(
        f"A \\define{{{term}}} is new.\n\n" for term in ("mode", "median", "range", "skew", "mean")
    )
    preamble = PREAMBLE + "\\title{Chance}\n\\newcommand{\\define}[1]{\\textbf{#1}\\index{#1}}\n"
    project.write_file("text/main.tex", format_latex(body, preamble))
    assert "`encyclopedia new --glossary` and `encyclopedia build`" in project.run_command("init").stdout
    settings = read_settings(project)
    assert settings["book"] == {"repo": "book", "source": "text/main.tex", "term_commands": ["define"]}
    assert settings["site"] == {"title": "Chance", "sections": ["used-in"]}
    assert "entry" not in settings and not (project.root / "notes").exists()
    project.run_command("new", "--glossary")
    project.run_command("build", "--strict")
    assert "mean squared deviation" in project.read_page("variance").text


@pytest.mark.parametrize(
    ("files", "source", "expected_text"),
    [
        (create_mdbook() | create_mdbook("guide/"), "book.toml", "over guide/book.toml, since it is nearer the top"),
        (create_mdbook() | create_mdbook("text/", "Long. " * 50), "text/book.toml", "since it is much larger"),
        ({"src/web.tex": format_latex(), "src/print.tex": format_latex()}, "src/web.tex", "over src/print.tex"),
        (create_quarto_book("a/") | {"b/export.tex": format_latex()}, "a/_quarto.yml", "over b/export.tex"),
        ({"a.tex": format_latex("\\subfile{b}"), "b.tex": format_latex()}, "a.tex", "Found the book a.tex"),
        ({"a/a.tex": format_latex(), "b.tex": format_latex(), ".gitignore": "b.tex"}, "a/a.tex", "Found the book"),
        ({"a/b/a.tex": format_latex(), "_build/b.tex": format_latex()}, "a/b/a.tex", "Found the book"),
        ({"main.tex": format_latex(), "chapters/README.md": "Hello.\n"}, "main.tex", "Found the book"),
    ],
)
def test_clear_main_book_is_chosen_with_the_reason(project, files, source, expected_text):
    write_files(project, files)
    assert expected_text in project.run_command("init").stdout
    assert read_settings(project)["book"]["source"] == source


def test_equal_editions_are_named_and_nothing_is_written_without_the_option(project):
    names = ["a4.tex", "ebook.tex", "letter.tex"]
    write_files(
        project, dict.fromkeys(names, format_latex("\\input{text}")) | {"text.tex": "\\chapter{More}" + DEFINITION}
    )
    paths = list_paths(project)
    stderr = project.run_command("init", expected_exit_code=1).stderr
    assert ", ".join(names) in stderr and "--book FILE" in stderr
    assert list_paths(project) == paths
    project.run_command("init", "--book", "ebook.tex")
    assert read_settings(project)["book"]["source"] == "ebook.tex"
    assert "never changes it" in project.run_command("init", "--book", "a4.tex", expected_exit_code=1).stderr


@pytest.mark.parametrize(
    ("argument", "message"),
    [("absent.tex", "does not exist"), ("docs/a.md", "not the root file"), ("docs", "no book"), ("old.tex", "UTF-8")],
)
def test_invalid_book_option_writes_nothing(project, argument, message):
    project.write_file("docs/a.md", "Text.\n")
    (project.root / "old.tex").write_bytes(b"caf\xe9")
    paths = list_paths(project)
    assert message in project.run_command("init", "--book", argument, expected_exit_code=1).stderr
    assert list_paths(project) == paths


def test_standalone_chapters_are_listed_in_the_order_of_the_makefile(project):
    names = ["sets", "rings", "fields"]
    write_files(project, {f"{name}.tex": format_latex("Text.", "\\input{preamble}\n", "section") for name in names})
    write_files(
        project, {"preamble.tex": "\\documentclass{amsart}\n", "Makefile": "# fields\nALL = sets rings fields\n"}
    )
    assert "3 chapters" in project.run_command("init").stdout
    assert read_settings(project)["book"] == {"repo": "book", "chapters": [f"{name}.tex" for name in names]}


@pytest.mark.parametrize("files", [{"chapters/ch1.md": "# One\n\n" + "Text. " * 50}, {".obsidian/app.json": "{}"}])
def test_paper_does_not_displace_markdown_content(project, files):
    write_files(project, files | {"paper/main.tex": format_latex()})
    assert "Not used as the book: paper/main.tex" in project.run_command("init").stdout
    assert "source" not in read_settings(project).get("book", {})


@pytest.mark.parametrize("arguments", [(), ("--book", "../main.tex")])
def test_project_in_a_subdirectory_uses_the_book_of_the_repository(project, arguments):
    project.write_file("main.tex", format_latex())
    project.commit_all()
    (project.root / "companion").mkdir()
    project.run_command("init", "companion", *arguments)
    settings = read_settings(project, "companion/entries.toml")
    assert (settings["repos"], settings["book"]["source"], "entry" in settings) == ({"book": ".."}, "main.tex", False)


def test_notes_and_figures_of_the_book_are_not_adopted(project):
    svg = '<svg xmlns="http://www.w3.org/2000/svg"><title>{}</title></svg>'
    write_files(project, {"main.tex": format_latex(), "notes/todo.md": "zprivate", "articles/a.md": "zprivate"})
    write_files(project, {f"figures/{name}.svg": svg.format("zprivate") for name in ("variance", "plot")})
    for arguments in (["init"], ["new", "--glossary"], ["build", "--strict"]):
        project.run_command(*arguments)
    assert project.find_output_files_containing("zprivate") == []
    project.write_file("entry-figures/variance.svg", svg.format("zfigure"))
    project.write_file("entry-figures/captions.toml", 'variance = "A caption."')
    project.write_file("articles-2/essay.md", "An essay.")
    project.run_command("build", "--strict")
    assert "A caption." in project.read_page("variance").text and "An essay." in project.read_page("essay").text
    assert "zfigure" in project.read_file("site/figures/variance.svg")
    project.write_file("entry-figures/other.svg", svg)
    assert project.collect_diagnostic_codes() == ["orphan"]


@pytest.mark.parametrize("path", ["site/index.html", "templates/static/a.js", "entries/a.toml", "examples.toml"])
def test_project_is_nested_if_the_book_has_one_of_its_fixed_paths(project, path):
    write_files(project, {"main.tex": format_latex(), path: 'zbook = "zbook"'})
    for arguments in (["init"], ["new", "--glossary"], ["init"], ["build", "--strict"]):
        project.run_command(*arguments)
    assert "mean squared deviation" in project.read_file("encyclopedia/site/variance.html")
    assert project.read_file(path) == 'zbook = "zbook"' and 'PROJECT: "encyclopedia"' in project.read_file(
        WORKFLOW_PATH
    )
    assert not any((project.root / name).exists() for name in ("entries.toml", ".gitignore"))


@pytest.mark.parametrize(
    ("files", "reference", "is_automatic"),
    [
        ({".github/workflows/test.yml": "run: make test"}, "refs/heads/pages", True),
        ({".github/workflows/ci.yml": "permissions:\n  pages: write"}, "refs/heads/other", False),
        ({".github/workflows/ci.yaml": "uses: quarto-dev/quarto-actions/publish@v2"}, "refs/heads/other", False),
        ({"docs/.nojekyll": ""}, "refs/heads/other", False),
        ({}, "refs/heads/gh-pages", False),
        ({}, "refs/remotes/origin/gh-pages", False),
    ],
)
def test_workflow_is_automatic_only_without_another_pages_site(project, files, reference, is_automatic):
    write_files(project, files | {"README.md": "Hello.\n"})
    project.commit_all()
    project.run_git("update-ref", reference, "HEAD")
    project.run_command("init")
    assert ("\non: workflow_dispatch\n" not in project.read_file(WORKFLOW_PATH)) == is_automatic


@pytest.mark.parametrize(
    ("files", "expected_sections"),
    [
        ({}, None),
        ({"chapters/ch01.md": "# One\n"}, ["used-in"]),
        (
            {"chapters/ch01.md": "# One\n", "claims/LEDGER.md": "| ID | Claim | Class |\n|---|---|---|\n"},
            ["ledger", "failures-and-corrections", "used-in"],
        ),
        (
            {
                "main.tex": r"\documentclass{book}\newtheorem{lemma}{Lemma}\begin{document}\chapter{One}"
                r"\begin{lemma}\label{a}\lean{a}True.\end{lemma}\end{document}",
                "lakefile.toml": 'name = "Proofs"\n[[lean_lib]]\nname = "Proofs"\n',
                "Proofs/A.lean": "theorem a : True := trivial\n",
            },
            ["machine-checked", "used-in"],
        ),
    ],
)
def test_sections_setting_fits_the_records_of_the_book(project, files, expected_sections):
    for path, text in files.items():
        project.write_file(path, text)
    project.run_command("init")
    assert tomllib.loads(project.read_file("entries.toml"))["site"].get("sections") == expected_sections


@pytest.mark.parametrize(
    ("files", "expected_language"),
    [
        (
            {"_quarto.yml": "lang: es\nproject:\n  type: book\nbook:\n  chapters: [index.qmd]\n", "index.qmd": "# A"},
            "es",
        ),
        (create_quarto_book() | {"index.qmd": "---\nlang: pt-BR\n---\n# A\n"}, "pt-BR"),
        (create_mdbook() | {"book.toml": '[book]\nlanguage = "ar"\n'}, "ar"),
        (create_mdbook() | {"book.toml": '[book]\nlanguage = "not a tag"\n'}, None),
        (create_mdbook(text="Dies ist ein deutscher Text.\n"), None),
        ({"_toc.yml": "root: a\n", "a.md": "# A", "_config.yml": "sphinx:\n  config:\n    language: zh_CN\n"}, "zh-CN"),
        ({"main.tex": format_latex(preamble=PREAMBLE + "\\usepackage[french]{babel}")}, "fr"),
    ],
)
def test_language_is_the_declared_one(project, files, expected_language):
    write_files(project, files)
    project.run_command("init")
    assert read_settings(project)["site"].get("language") == expected_language
