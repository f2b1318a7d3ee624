"""The state of the interpreter that can affect how the text after a heading is read."""

from collections.abc import Callable
from functools import cache
from typing import Any

from msgspec import Struct, msgpack, structs

from encyclopedia.cache.function_cache import compute_hash
from encyclopedia.read.books.latex.counters import Counters
from encyclopedia.read.books.latex.document import Document, Environment
from encyclopedia.read.books.latex.expander import Meaning
from encyclopedia.read.books.latex.interpreter import Interpreter

# The fields of `Document` that are not state. Every other field is, so a new one needs no change here.
_CONSTANT_FIELDS = ("files", "root_path", "term_commands", "emphasis_term_commands", "project_macros")
_EVIDENCE_FIELDS = ("macro_use_counts", "definition_count", "indexed_emphasis_count", "definition_counts_by_command")
# These are in `SegmentOutput`.
_OUTPUT_FIELDS = (
    "divisions", "proofs", "problems", "bibliography_items", "source_labels", "target", "provable_statement",
    "stepped_counter",
)  # fmt: skip
# These refer to an open construct, so `is_restorable` requires them to be unset.
_CONSTRUCT_FIELDS = ("statement", "proof", "open_lists", "subequation_displays")

_INTERPRETER_FIELD_TYPES: dict[str, Any] = {
    **dict.fromkeys(("is_at_letter", "is_math", "is_typewriter", "is_global", "is_at_heading"), bool),
    **dict.fromkeys(("constructed_key", "command_key"), str),
    "recursion_depth": int,
    "failure_counts": dict[str, int],
}

_encode = msgpack.Encoder().encode


class StateSnapshot(Struct, frozen=True):
    """The state at one point. `encoded_fields` are by name, and `encoded_groups` describes the open groups."""

    encoded_fields: dict[str, bytes]
    meanings: dict[str, Meaning]
    environments: dict[str, Environment]
    encoded_groups: bytes


class StateChange(Struct, frozen=True, array_like=True):
    """The fields and definitions that differ between two snapshots, with their later values."""

    encoded_fields: dict[str, bytes]
    meanings: dict[str, Meaning]
    environments: dict[str, Environment]


class InterpreterState:
    """Takes snapshots of the state of `interpreter`, and applies changes to it."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        exceptions = {*_CONSTANT_FIELDS, *_EVIDENCE_FIELDS, *_OUTPUT_FIELDS, *_CONSTRUCT_FIELDS}
        field_types_by_owner = (
            (interpreter.document, _get_field_types(Document)),
            (interpreter.counters, _get_field_types(Counters)),
            (interpreter, _INTERPRETER_FIELD_TYPES),
        )
        self._fields: dict[str, tuple[object, Any]] = {
            name: (owner, field_type)
            for owner, field_types in field_types_by_owner
            for name, field_type in field_types.items()
            if name not in exceptions
        }
        # The definitions are large and rarely change, so they are hashed only when they do.
        self._definitions: tuple[dict[str, Meaning], dict[str, Environment]] = {}, {}
        self._definitions_hash = b""

    def is_restorable(self) -> bool:
        """Return whether a snapshot would describe the whole state."""
        interpreter, document = self._interpreter, self._interpreter.document
        return (
            not document.capture_depth
            and interpreter.events is interpreter.body_events
            and not any(group.has_recent_callback for group in interpreter.groups[1:])
            and all(getattr(document, name) in (None, ()) for name in _CONSTRUCT_FIELDS)
        )

    def take_snapshot(self) -> StateSnapshot:
        """Return the current state."""
        interpreter = self._interpreter
        if self._definitions != (interpreter.meanings, interpreter.environments):
            self._definitions = interpreter.meanings.copy(), interpreter.environments.copy()
            self._definitions_hash = b""
        # The outermost group never closes, so what it has saved has no effect.
        groups = [
            (
                (group.environment, group.is_boundary, group.is_table_cell),
                (group.saved_meanings, len(group.callbacks), group.last_saved_attribute),
            )
            for group in interpreter.groups[1:]
        ]
        encoded_fields = {name: _encode(getattr(owner, name)) for name, (owner, _) in self._fields.items()}
        return StateSnapshot(encoded_fields, *self._definitions, _encode(groups))

    def hash_snapshot(self, snapshot: StateSnapshot) -> bytes:
        """Return the hash of `snapshot`, which must be the latest."""
        if not self._definitions_hash:
            self._definitions_hash = compute_hash(self._definitions)
        return compute_hash((self._definitions_hash, list(snapshot.encoded_fields.values()), snapshot.encoded_groups))

    def apply_change(self, change: StateChange) -> None:
        """Assign the values in `change`."""
        self._interpreter.meanings.update(change.meanings)
        self._interpreter.environments.update(change.environments)
        for name, data in change.encoded_fields.items():
            owner, field_type = self._fields[name]
            setattr(owner, name, _get_decoder(field_type)(data))


def compute_state_change(start: StateSnapshot, end: StateSnapshot) -> StateChange | None:
    """Return the change from `start` to `end`, or None if an open group has changed."""
    if start.encoded_groups != end.encoded_groups:
        return None
    fields = _find_changed_items(start.encoded_fields, end.encoded_fields)
    # A meaning is removed only when the group that defined it closes, so all the keys of `start` remain.
    meanings = _find_changed_items(start.meanings, end.meanings)
    return StateChange(fields, meanings, _find_changed_items(start.environments, end.environments))


def _find_changed_items[Value](old: dict[str, Value], new: dict[str, Value]) -> dict[str, Value]:
    return {} if new is old else {key: value for key, value in new.items() if value != old.get(key)}


@cache
def _get_field_types(struct_type: type[Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in structs.fields(struct_type)}


@cache
def _get_decoder(field_type: Any) -> Callable[[bytes], Any]:
    return msgpack.Decoder(field_type).decode
