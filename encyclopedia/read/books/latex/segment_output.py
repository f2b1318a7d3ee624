"""What a segment adds to the document, in a form that can be stored and moved to other lines."""

from typing import Any

from msgspec import Struct, convert, msgpack, structs

from encyclopedia.diagnostics import Problem
from encyclopedia.model.book import BlueprintAnnotation, Term
from encyclopedia.read.books.latex.document import Division, Document, Marker, Proof, Target
from encyclopedia.read.books.latex.events import AssignedNumber, Break, Citation, Event, Item, TaggedEvent, Unconverted
from encyclopedia.read.books.latex.interpreter import Interpreter

# An index into the targets of a segment's divisions, `_INHERITED`, or None for no target.
type _TargetIndex = int | None
# Stands for an earlier target, to which the same field referred when the segment started.
_INHERITED = -1

_EVENT_TYPES = {event_type.__name__: event_type for event_type in TaggedEvent.__subclasses__()}


class SegmentOutput(Struct, array_like=True):
    """The additions to the lists of a `Document`, its references to targets, and the pending `events`, untyped.

    The first of `divisions` replaces the one that was current when the segment started.
    """

    divisions: list[Division]
    events: list[Any]
    proofs: list[tuple[_TargetIndex, str, list[BlueprintAnnotation]]]
    problems: list[Problem]
    bibliography_items: list[tuple[str, str]]
    source_labels: list[dict[str, None]]
    target: _TargetIndex
    provable_statement: _TargetIndex
    stepped_counter: tuple[str, _TargetIndex] | None


# Sets are sorted, so that equal outputs have equal encodings in every process.
_encode_output = msgpack.Encoder(
    enc_hook=lambda number: (AssignedNumber.__name__, str(number), number.counter), order="deterministic"
).encode
_decode_output = msgpack.Decoder(SegmentOutput).decode


class OutputRecorder:
    """Collects the output of `interpreter`, from the start of its current division on."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        document = self._document = interpreter.document
        self._division_index = len(document.divisions) - 1
        self._proof_count, self._problem_count = len(document.proofs), len(document.problems)
        self._item_count, self._file_count = len(document.bibliography_items), len(document.source_labels)
        self._provable_statement, self._stepped_target = document.provable_statement, _get_stepped_target(document)

    @property
    def has_problems(self) -> bool:
        """Whether a problem has been reported for the document since the recorder was created."""
        return len(self._document.problems) > self._problem_count

    def encode_output(self) -> bytes | None:
        r"""Return the encoded `SegmentOutput`, or None if it refers to a target that it can neither hold nor inherit.

        The target of `\label` is never inherited, since a label modifies it.
        """
        document = self._document
        divisions = document.divisions[self._division_index :]
        indexes: dict[Target | None, _TargetIndex] = {None: None}
        indexes |= {target: index for index, target in enumerate(_list_targets(divisions))}
        statement_indexes = {self._provable_statement: _INHERITED} | indexes
        stepped_indexes = {self._stepped_target: _INHERITED} | indexes
        try:
            output = SegmentOutput(
                divisions,
                self._interpreter.events,
                [
                    (statement_indexes[proof.statement], proof.heading_label, proof.annotations)
                    for proof in document.proofs[self._proof_count :]
                ],
                document.problems[self._problem_count :],
                document.bibliography_items[self._item_count :],
                document.source_labels[self._file_count :],
                indexes[document.target],
                statement_indexes[document.provable_statement],
                document.stepped_counter
                and (document.stepped_counter[0], stepped_indexes[document.stepped_counter[1]]),
            )
        except KeyError:
            return None
        return _encode_output(output)


class LineShift(Struct, frozen=True):
    """Adds `distance` to every line number in the file `path`."""

    path: str
    distance: int

    def decode_output(self, data: bytes) -> SegmentOutput:
        """Return the output that `data` encodes, with typed events and shifted lines."""
        output = _decode_output(data)
        output.events = self._decode_events(output.events)
        if self.distance:
            for division in output.divisions:
                self._shift_division(division)
            for _, _, annotations in output.proofs:
                annotations[:] = map(self._shift_annotation, annotations)
        return output

    def shift_encoded_output(self, data: bytes) -> bytes:
        """Return the encoded output `data` with shifted lines."""
        return _encode_output(self.decode_output(data))

    def _decode_events(self, items: list[Any]) -> list[Event]:
        return [item if isinstance(item, str) else self._decode_event(*item) for item in items]

    def _decode_event(self, type_name: str, *fields: Any) -> Any:
        if type_name == AssignedNumber.__name__:
            number = AssignedNumber(fields[0])
            number.counter = fields[1]
            return number
        event_type = _EVENT_TYPES[type_name]
        if event_type is Break and fields[0] == self.path:
            return Break(self.path, fields[1] + self.distance, fields[2] + self.distance)
        if event_type is Item:
            return Item(self._decode_events(fields[0]), fields[1])
        if event_type is Citation:
            return Citation(fields[0], self._decode_events(fields[1]), fields[2])
        if event_type is Unconverted:
            return Unconverted(fields[0], self._shift_location(convert(fields[1], Problem)))
        return event_type(*fields)

    def _shift_division(self, division: Division) -> None:
        if division.path == self.path:
            division.line += self.distance
        for target in division.targets:
            if target.path == self.path:
                target.line, target.end_line = target.line + self.distance, target.end_line + self.distance
            target.problems = tuple(map(self._shift_location, target.problems))
            target.annotations = list(map(self._shift_annotation, target.annotations))
        division.terms = list(map(self._shift_term, division.terms))
        division.markers = list(map(self._shift_location, division.markers))
        division.emphases = list(map(self._shift_location, division.emphases))

    def _shift_term(self, term: Term) -> Term:
        distance = self.distance if term.path == self.path else 0
        problems = tuple(map(self._shift_location, term.problems))
        return structs.replace(term, line=term.line + distance, end_line=term.end_line + distance, problems=problems)

    def _shift_annotation(self, annotation: BlueprintAnnotation) -> BlueprintAnnotation:
        if annotation.path != self.path:
            return annotation
        return structs.replace(annotation, line=annotation.line + self.distance)

    def _shift_location[Located: (Problem, Marker)](self, value: Located) -> Located:
        location = value.location
        if location.file != self.path:
            return value
        return structs.replace(value, location=structs.replace(location, line=location.line + self.distance))


def append_output(interpreter: Interpreter, output: SegmentOutput) -> None:
    """Add `output` to the document of `interpreter`, whose current division must be as when `output` was recorded."""
    document = interpreter.document
    # The callbacks of open groups may refer to the existing targets, so those are updated in place.
    first_targets = output.divisions[0].targets
    for index, target in enumerate(document.divisions[-1].targets):
        for name in target.__struct_fields__:
            setattr(target, name, getattr(first_targets[index], name))
        first_targets[index] = target
    document.divisions[-1:] = output.divisions
    if len(output.divisions) > 1:
        interpreter.events = interpreter.body_events = []
    # The command that inputs the file may refer to the list of a division that has not ended.
    interpreter.events[:] = output.events
    targets = _list_targets(output.divisions)

    def get_target(index: _TargetIndex, inherited_target: Target | None) -> Target | None:
        return None if index is None else inherited_target if index == _INHERITED else targets[index]

    statement = document.provable_statement
    document.proofs += (
        Proof(get_target(index, statement), label, annotations) for index, label, annotations in output.proofs
    )
    document.problems += output.problems
    document.bibliography_items += output.bibliography_items
    document.source_labels += output.source_labels
    document.target = get_target(output.target, None)
    document.provable_statement = get_target(output.provable_statement, statement)
    counter, stepped_index = output.stepped_counter or ("", None)
    stepped_target = get_target(stepped_index, _get_stepped_target(document))
    document.stepped_counter = (counter, stepped_target) if stepped_target else None


def _list_targets(divisions: list[Division]) -> list[Target]:
    return [target for division in divisions for target in division.targets]


def _get_stepped_target(document: Document) -> Target | None:
    return document.stepped_counter[1] if document.stepped_counter else None
