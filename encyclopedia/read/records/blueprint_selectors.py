r"""Select what a Lean blueprint says about an entry's statements: `\uses`, `\lean` and the author's marks."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.book import BlueprintAnnotation, Label
from encyclopedia.model.citation import Reference
from encyclopedia.model.prerequisites import BlueprintState, BookUse
from encyclopedia.model.records import Record
from encyclopedia.model.sections import SectionId
from encyclopedia.read.records.book_text import get_review_text
from encyclopedia.read.records.lookups import SourceLookups
from encyclopedia.read.records.source_index import BookMetadata
from encyclopedia.read.records.theorems import LeanPath, TheoremName, select_theorems


class BlueprintSelector:
    """Selects the records of the entry `entry_id`. After `select_records`, `uses` and `state` describe the entry."""

    def __init__(
        self,
        entry_id: str,
        metadata: BookMetadata,
        lookups: SourceLookups,
        unavailable_sections: set[SectionId],
        problems: list[Problem],
    ) -> None:
        self._entry_id, self._metadata, self._lookups = entry_id, metadata, lookups
        self._unavailable_sections, self._problems = unavailable_sections, problems
        self.uses: list[BookUse] = []
        self.state = BlueprintState(is_marked_complete=True, is_blocked=False, lacks_declarations=False)

    def select_records(self, statements: Sequence[Label], entry_theorems: Sequence[Record]) -> list[Record]:
        """Return the records for `statements`, except the `entry_theorems` that the entry's own keys select."""
        records: list[Record] = []
        for statement in statements:
            records += self._select_uses(statement)
            theorems = self._select_theorems(statement, entry_theorems)
            records += theorems
            records += self._select_marks(statement, theorems or entry_theorems)
        selected_keys = {(record.name, record.origin) for record in entry_theorems}
        records_by_key = {(record.name or record.label, record.origin): record for record in records}
        return [record for key, record in records_by_key.items() if key not in selected_keys]

    def _locate(self, annotation: BlueprintAnnotation) -> SourceLocation:
        location = self._lookups.get_location(self._metadata.book.repo, annotation.path, annotation.line)
        return replace(location, column=annotation.column, length=len(annotation.command) + 1)

    def _create_origin(self, annotation: BlueprintAnnotation) -> Reference:
        return Reference(self._metadata.book.repo, annotation.path, ((annotation.line, annotation.line),))

    def _select_uses(self, statement: Label) -> Iterator[Record]:
        """Extend `uses`, and yield a record for each use that leads to no entry."""
        for annotation in _list_annotations(statement, "uses"):
            name, location = annotation.argument, self._locate(annotation)
            used = self._lookups.find_used_statement(self._metadata.book_index, name)
            if used and statement.name in used.label_names:
                self._problems.append(Problem("uses-cycle", f'"{statement.name}" uses itself', location))
            elif used and used.entry_id:
                if used.entry_id != self._entry_id:
                    self.uses.append(
                        BookUse(used.entry_id, location, used.is_definition and not annotation.is_in_proof)
                    )
            else:
                self.state = replace(self.state, is_blocked=True)
                yield (
                    self._create_unselected_record(name, location) if used else self._create_unknown_record(annotation)
                )

    def _create_unselected_record(self, name: str, location: SourceLocation) -> Record:
        located = self._lookups.find_blueprint_statement(self._metadata.book_index, name)[0]
        label, hint = located.label, "run `encyclopedia new --glossary`, or add it to an entry's `statements`"
        self._problems.append(
            Problem("use-without-entry", f'no entry selects "{name}", which is used here', location, hint)
        )
        return Record(
            "prerequisite",
            SectionId.PREREQUISITES,
            label=located.printed_name,
            verdict="no entry",
            name=f"used statement {label.name}",
            content=get_review_text(label.markup),
            origin=Reference(self._metadata.book.repo, label.path, ((label.line, label.end_line),)),
            annotation="The book uses this statement here. Its own prerequisites are not listed.",
            url=located.position.url,
        )

    def _create_unknown_record(self, annotation: BlueprintAnnotation) -> Record:
        name = annotation.argument
        if self._metadata.is_complete:
            hint = self._lookups.suggest_statement_label(self._metadata.book_index, name)
            message = f'\\uses names "{name}", which is the label of no statement'
            self._problems.append(Problem("unknown-use", message, self._locate(annotation), hint))
        return Record(
            "prerequisite",
            SectionId.PREREQUISITES,
            label=name,
            verdict="not found",
            tone="doubtful",
            origin=self._create_origin(annotation),
            annotation="The book uses this label here, but no statement that was read has it.",
        )

    def _select_theorems(self, statement: Label, entry_theorems: Sequence[Record]) -> list[Record]:
        r"""Return a record for each name in `\lean`. A gap is a problem only if the book marks the proof as done."""
        annotations, metadata = _list_annotations(statement, "lean"), self._metadata
        paths = [
            LeanPath(text, metadata.location.locate_child("lean", index))
            for index, text in enumerate(metadata.settings.list_lean_paths(metadata.book.repo))
        ]
        records: list[Record] = []
        for annotation in annotations:
            problems: list[Problem] = []
            name = TheoremName(annotation.argument, self._locate(annotation), is_full_name=True)
            theorems, is_available = select_theorems(paths, [name], self._lookups, problems) if paths else ([], True)
            for problem in problems:
                if problem.code == "unknown-theorem":
                    searched_paths = ", ".join(path.text for path in paths)
                    message = f'\\lean names "{name.text}", which was not found in {searched_paths}'
                    hint = problem.hint.replace("`lean`", "`lean` under [book]")
                    self._problems.append(Problem("unknown-declaration", message, problem.location, hint))
                elif problem.code != "incomplete-theorem" and problem not in self._problems:
                    self._problems.append(problem)
            if not is_available:
                self._unavailable_sections.add(SectionId.MACHINE_CHECKED)
            is_missing = any(problem.code == "unknown-theorem" for problem in problems)
            if not (theorems or is_missing):
                self.state = replace(self.state, has_unsearched_names=True)
            records += theorems or [self._create_missing_record(annotation, is_missing)]
        kinds = {record.declaration_kind for record in records or entry_theorems}
        # A definition may state a theorem's claim without proving it.
        lacks_proof = kinds <= {"definition", "structure", "class"} and not _find_completion_mark(statement)
        if not kinds or "" in kinds or (statement.kind != "definition" and lacks_proof):
            self.state = replace(self.state, lacks_declarations=True)
        return records

    def _create_missing_record(self, annotation: BlueprintAnnotation, is_missing: bool) -> Record:
        finding = (
            "it was not found in the Lean files that were searched" if is_missing else "the Lean sources were not read"
        )
        return Record(
            "blueprint",
            SectionId.MACHINE_CHECKED,
            label=annotation.argument,
            verdict="not found" if is_missing else "not searched",
            tone="doubtful",
            origin=self._create_origin(annotation),
            annotation=f"The book cites this name, but {finding}.",
        )

    def _select_marks(self, statement: Label, theorems: Sequence[Record]) -> Iterator[Record]:
        r"""Yield the record of `\leanok`, `\mathlibok` or `\notready`, and report a mark that a gap contradicts."""
        completion_mark, unready_marks = _find_completion_mark(statement), _list_annotations(statement, "notready")
        if not completion_mark:
            self.state = replace(
                self.state, is_marked_complete=False, is_blocked=self.state.is_blocked or bool(unready_marks)
            )
        mark = completion_mark or next(iter([*_list_annotations(statement, "leanok"), *unready_marks]), None)
        if mark is None:
            return
        subject = "definition" if statement.kind == "definition" else "proof" if completion_mark else "statement"
        claim = {"leanok": "formalized", "mathlibok": "in Mathlib", "notready": "not ready"}[mark.command]
        gaps = [theorem for theorem in theorems if completion_mark and theorem.state == "incomplete"]
        for gap in gaps:
            message = f"\\{mark.command} marks this {subject} as {claim}, but {gap.label} is incomplete"
            self._problems.append(Problem("incomplete-theorem", message, self._locate(mark), gap.annotation))
        finding = ", but the Lean source has a gap." if gaps else ". That is the author's statement, and not a check."
        yield Record(
            "blueprint",
            SectionId.MACHINE_CHECKED,
            label=subject.capitalize(),
            verdict=f"stated as {claim}",
            tone="doubtful" if gaps else "",
            origin=self._create_origin(mark),
            annotation=f"The book marks the {subject} with \\{mark.command}{finding}",
        )


def _list_annotations(statement: Label, command: str) -> list[BlueprintAnnotation]:
    return [annotation for annotation in statement.annotations if annotation.command == command]


def _find_completion_mark(statement: Label) -> BlueprintAnnotation | None:
    r"""Return the mark that states that all is formalized. In a theorem, `\leanok` covers only the statement."""
    marks = [
        mark for mark in _list_annotations(statement, "leanok") if mark.is_in_proof or statement.kind == "definition"
    ]
    return next(iter([*_list_annotations(statement, "mathlibok"), *marks]), None)
