"""Seeded generators of benchmark projects: a wiki, a replicated wiki, entries with a book, and citations."""

import random
import re
import shutil
import subprocess
from collections.abc import Callable
from itertools import accumulate, count
from pathlib import Path

SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
FORMULAS = [
    r"\frac{{a_{n}}}{{b + {n}}}",
    r"\sum_{{i=1}}^{{{n}}} x_i^2",
    r"\mathbb{{E}}[f(x)] \le {n}\,\sigma",
    r"\operatorname{{softmax}}\left(\frac{{QK^\top}}{{\sqrt{{{n}}}}}\right) V",
]


class TextGenerator:
    """Generates random text from invented words whose frequencies follow Zipf's law."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.vocabulary = list(dict.fromkeys(self.generate_word() for _ in range(20_000)))
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self.vocabulary) + 1)))

    def generate_word(self) -> str:
        return "".join(self.rng.choices(SYLLABLES, k=self.rng.randint(2, 4)))

    def generate_sentence(self, *extra_words: str) -> str:
        words = self.rng.choices(self.vocabulary, cum_weights=self._weights, k=self.rng.randint(8, 18))
        for extra_word in extra_words:
            words.insert(self.rng.randrange(1, len(words)), extra_word)
        return " ".join(words)[0].upper() + " ".join(words)[1:] + "."

    def generate_formula(self) -> str:
        return self.rng.choice(FORMULAS).format(n=self.rng.randrange(1000))


def write_file(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def create_note_editor(directory: Path) -> Callable[[], None]:
    """Return a function that appends a unique sentence to the middle note of `directory`."""
    notes, numbers = sorted(note for note in directory.rglob("*.md") if "index" not in note.name), count()

    def append_sentence() -> None:
        with notes[len(notes) // 2].open("a", encoding="utf-8") as file:
            file.write(f"\nOne more sentence, number {next(numbers)}.\n")

    return append_sentence


def commit_all(directory: Path) -> None:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]
    for command in (["init", "-q"], ["add", "-A"], [*identity, "commit", "--allow-empty", "-qm", "Change"]):
        subprocess.run(["git", *command], cwd=directory, check=True, capture_output=True)


def generate_wiki(root: Path, note_count: int, seed: int) -> None:
    """Write `note_count` notes with headings, formulas, lists, tables and links."""
    generator = TextGenerator(seed)
    rng = generator.rng
    names = [f"{generator.vocabulary[n % 20]}/{generator.generate_word()}-{n}" for n in range(note_count)]
    write_file(root / "entries.toml", '[site]\ntitle = "Generated wiki"\n')
    for name in names:
        title = f"{generator.generate_word()} {generator.generate_word()}"
        blocks = [f"---\ntitle: {title}\ntags: [{rng.choice(generator.vocabulary[:200])}]\n---"]
        for _ in range(rng.randint(4, 10)):
            link = f"[[{rng.choice(names)}|{generator.generate_word()}]]"
            blocks += [
                f"## {generator.generate_word()}",
                " ".join(
                    [
                        generator.generate_sentence(f"${generator.generate_formula()}$"),
                        generator.generate_sentence(link),
                        generator.generate_sentence(),
                    ]
                ),
                f"$$\n{generator.generate_formula()}\n=\n{generator.generate_formula()}\n$$",
                "\n".join(f"- {generator.generate_sentence()}" for _ in range(3)),
            ]
        rows = (f"| {generator.generate_word()} | [[{rng.choice(names)}]] |" for _ in range(6))
        write_file(
            root / f"notes/{name}.md", "\n\n".join([*blocks, "\n".join(["| a | b |", "|---|---|", *rows])]) + "\n"
        )


def replicate_wiki(source: Path, root: Path, copy_count: int, seed: int) -> None:
    """Write `copy_count` copies of the wiki `source`, each in a directory with distinct words and display math."""
    shutil.copyfile(source / "entries.toml", root / "entries.toml")
    rng = random.Random(seed)
    protected_markup = re.compile(
        r"(\A---\n.*?\n---\n|\$\$.*?\$\$|\$[^$\n]+\$|\[\[.*?\]\]|\]\([^)]*\)|```.*?```)", re.DOTALL
    )
    for copy in range(copy_count):
        suffix = rng.choice(SYLLABLES) + "abcdefghij"[copy % 10]
        for note in sorted((source / "notes").rglob("*.md")):
            parts = protected_markup.split(note.read_text(encoding="utf-8"))
            parts[::2] = [re.sub(r"(?<![\w\\])[a-z]{7,}\b", rf"\g<0>{suffix}", part) for part in parts[::2]]
            text = re.sub(r"(\[\[|\]\(/)(?=[\w-]+[/|\])])", rf"\g<1>c{copy}/", "".join(parts))
            text = re.sub(r"(?s)\$\$(.*?)\$\$", rf"$${{}}^{{{copy}}}\g<1>$$", text)
            text = re.sub(r"(?m)^title: (\"?)", rf"title: \g<1>{suffix} ", text, count=1)
            text = re.sub(r"(?m)^aliases:\n(  - .*\n)+", lambda m, c=copy: m[0].replace("  - ", f"  - c{c}/"), text)
            write_file(root / f"notes/c{copy}" / note.relative_to(source / "notes"), text)


def generate_entries(root: Path, entry_count: int, seed: int) -> None:
    """Write entries with a ledger, regex terms, equations, examples, citations and about 250 bytes of book each."""
    generator = TextGenerator(seed)
    rng = generator.rng
    titles = list(
        dict.fromkeys(f"{generator.generate_word()} {generator.generate_word()}" for _ in range(entry_count * 2))
    )[:entry_count]
    chapter_count, file_count, row_count = (
        max(entry_count // 500, 2),
        max(entry_count // 40, 2),
        max(entry_count // 10, 2),
    )
    texts = [[f"# Chapter {n + 1}: {generator.generate_word()}"] for n in range(chapter_count)]
    for n, title in enumerate(titles):
        text = texts[n % chapter_count]
        if len(text) % 40 < 2:
            text.append(f"## {generator.generate_word()}")
        text.append(f"{generator.generate_sentence(title)} {generator.generate_sentence(rng.choice(titles))}")
        text[-1] += f" {generator.generate_sentence()}" * (n % 2)
        if n % 10 == 0:
            text.append(f"$$ {generator.generate_formula()} \\tag{{E.{n}}} $$")
    for n, text in enumerate(texts):
        write_file(root / f"book/chapters/ch{n + 1:02}.md", "\n\n".join(text) + "\n")
    classes = ["proved", "demonstrated", "replicated", "refuted"]
    ledger = (
        f"| C-{n} | {generator.generate_sentence(titles[n * 10 % entry_count])} | `[{classes[n % 4]}]` |"
        for n in range(row_count)
    )
    write_file(root / "book/LEDGER.md", "\n".join(["| ID | Claim | Class |", "|---|---|---|", *ledger, ""]))
    for n in range(file_count):
        write_file(root / f"book/runs/{n}.md", "".join(f"{generator.generate_sentence()}\n" for _ in range(60)))
    commit_all(root / "book")
    tables = [
        '[repos]\nbook = { path = "book", url = "https://github.com/example/book" }\n[book]\nledger = "book/LEDGER.md"'
    ]
    for n, title in enumerate(titles):
        line = rng.randint(1, 58)
        link, formula = f"[[e{rng.randrange(entry_count)}]]", f"${generator.generate_formula()}$"
        keys = [
            f'[[entry]]\nid = "e{n}"\ntitle = "{title}"',
            f"definition = '{generator.generate_sentence(link, formula)}'",
            f'conditions = ["{generator.generate_sentence()}", "{generator.generate_sentence()}"]',
            f'first_stated = "In `book/runs/{n % file_count}.md:{line}-{line + 2}`."',
            f"book_terms = ['\\b{title.replace(' ', '[- ]')}s?\\b']",
            f'ledger = ["C-{n // 10 % row_count}"]\nequations = ["E.{n // 10 * 10}"]',
            f'tags = ["{generator.vocabulary[n % 100]}"]',
            f"related = {[f'e{rng.randrange(entry_count)}' for _ in range(3)]}",
        ]
        if n % 10 == 0:
            tp, fp = rng.randint(1, 999), rng.randint(1, 999)
            ratio = f"{tp}/{tp + fp}"
            example = f'text = "Precision is {ratio}."\ngiven = {{ tp = {tp}, fp = {fp} }}'
            keys.append(f'[[entry.example]]\n{example}\nexpect = {{ precision = "{ratio}" }}')
        tables.append("\n".join(keys))
    write_file(root / "entries.toml", "\n\n".join(tables) + "\n")


def convert_to_title_links(root: Path) -> None:
    """Make a `generate_entries` project link and find terms by title, and give each entry an alias."""
    text = (root / "entries.toml").read_text(encoding="utf-8")
    titles = re.findall(r'title = "(.*)"', text)
    text = re.sub(r"\[\[e(\d+)\]\]", lambda link: f"[[{titles[int(link[1])]}]]", text)
    text = re.sub(r'id = "(e\d+)"', r'id = "\1"\naliases = ["other \1"]', text)
    write_file(root / "entries.toml", re.sub(r"book_terms = .*\n", "", text))


def add_expensive_features(root: Path, seed: int) -> None:
    """Give a `generate_entries` project complex term patterns, a cited file for each entry, and shared errata."""
    generator, text = TextGenerator(seed), (root / "entries.toml").read_text(encoding="utf-8")
    text = re.sub(r"\['\\b(\w+)\[- \](\w+)s\?\\b'\]", r"['(?i)\\b(?:\1\\W+\2|\2 of \1)\\w*']", text)
    header, *tables = text.split("[[entry]]\n")
    for n in range(len(tables)):
        write_file(root / f"book/runs/own-{n}.md", generator.generate_sentence() + "\n")
        errata = f"""errata = [{{ repo = "book", file = "ERRATA.md", match = 'Fix {n}\\b' }}]\n""" * (n % 5 == 0)
        tables[n] = f'evidence = ["book/runs/own-{n}.md:1"]\n{errata}{tables[n]}'
    write_file(
        root / "book/ERRATA.md",
        "".join(f"## Fix {n}\n\n{generator.generate_sentence()}\n\n" for n in range(0, len(tables), 5)),
    )
    write_file(root / "entries.toml", "[[entry]]\n".join([header, *tables]))
    for n in range(50):
        write_file(root / "book/runs/uncited.md", f"{n}\n")
        commit_all(root / "book")


def generate_citations(root: Path, citation_count: int, file_count: int, seed: int) -> None:
    """Write entries with ten citations each, spread over `file_count` files of one repository."""
    generator = TextGenerator(seed)
    for n in range(file_count):
        write_file(root / f"lab/runs/{n}.md", "".join(f"{generator.generate_sentence()}\n" for _ in range(200)))
    commit_all(root / "lab")
    lines = (generator.rng.randint(1, 195) for _ in range(citation_count))
    generate_citations = [f"lab/runs/{n % file_count}.md:{line}-{line + 3}" for n, line in enumerate(lines)]
    tables = (
        f'[[entry]]\nid = "e{n}"\ntitle = "e{n}"\ndefinition = "Cited."\nevidence = {generate_citations[n : n + 10]}\n'
        for n in range(0, citation_count, 10)
    )
    write_file(root / "entries.toml", '[repos]\nlab = "lab"\n' + "".join(tables))


def shift_cited_lines(root: Path, seed: int) -> None:
    """Move every cited line of a `generate_citations` project, and edit about 2% of each file's lines."""
    rng = random.Random(seed)
    for file in sorted((root / "lab/runs").iterdir()):
        lines = [line + " Edited." * (rng.random() < 0.02) for line in file.read_text().split("\n")]
        write_file(file, "\n".join(["A new first line.", *lines]))
    commit_all(root / "lab")
