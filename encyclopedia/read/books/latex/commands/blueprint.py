"""The annotations of leanblueprint, which print nothing, and the proofs that may contain them."""

import re

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.book import BlueprintAnnotation
from encyclopedia.read.books.latex.command_table import CommandTable
from encyclopedia.read.books.latex.document import Document, Proof
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.tokens import decode_text, split_names

COMMANDS = CommandTable()

_LIST_COMMANDS = ("lean", "uses", "proves")
_PROOF_HEADING = re.compile(r"\s*Proof of[^\\]*\\(?:[cC]|auto)?ref\s*\{([^{}]+)\}")


def open_proof(interpreter: Interpreter, heading: str) -> None:
    """Collect the annotations in the rest of the current group for a proof whose optional argument is `heading`."""
    document, match = interpreter.document, _PROOF_HEADING.match(heading)
    statement = document.statement.target if document.statement else document.provable_statement
    proof = Proof(statement, decode_text(match[1]).strip() if match else "")
    interpreter.set_in_group(document, "proof", proof)
    # A lemma within this proof must not claim the next one.
    interpreter.set_in_group(document, "provable_statement", document.provable_statement)
    if document.is_recording:
        document.proofs.append(proof)


@COMMANDS.assignments.register("lean uses proves leanok mathlibok notready")
def _read_annotation(interpreter: Interpreter, command: str) -> None:
    document, location = interpreter.document, interpreter.input.get_span()
    arguments = (
        split_names(interpreter.expand_text(interpreter.input.read_argument())) if command in _LIST_COMMANDS else [""]
    )
    owner = document.proof or (document.statement and document.statement.target)
    if owner and document.is_recording:
        owner.annotations += [
            BlueprintAnnotation(
                command, argument, location.file, location.line, owner is document.proof, location.column
            )
            for argument in arguments
        ]


@COMMANDS.assignments.register("discussion")
def _skip_discussion(interpreter: Interpreter, _: str) -> None:
    interpreter.input.read_argument()


def attach_proofs(document: Document) -> None:
    r"""Add the annotations of each proof to the statement that `\proves` or its heading names, or that precedes it."""
    targets = (target for division in document.divisions for target in division.targets if target.markup)
    targets_by_name = {name: target for target in targets for name in target.names}
    for proof in document.proofs:
        statement = targets_by_name.get(proof.heading_label, proof.statement)
        for annotation in proof.annotations:
            if annotation.command == "proves" and not (statement := targets_by_name.get(annotation.argument)):
                message = f'\\proves names "{annotation.argument}", which is the label of no statement'
                location = SourceLocation(annotation.path, (), annotation.line, annotation.column, len("\\proves"))
                document.problems.append(Problem("unknown-use", message, location))
        if statement:
            statement.annotations += proof.annotations
