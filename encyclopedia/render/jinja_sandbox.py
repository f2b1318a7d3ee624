"""Jinja's sandbox, with fast paths for access that is known to be safe. No other module uses Jinja's private API.

This depends on the code generator's hooks, `Macro._func` and `Template._module` in one minor version of Jinja, which
pyproject.toml pins. tests/test_templates.py compares it with the stock sandbox: run it before raising the pin.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import suppress
from functools import lru_cache, partial
from keyword import iskeyword
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.environment import TemplateModule
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup, escape
from msgspec import Struct

# Part of the bytecode cache's file names. Increment it when the code that `_CodeGenerator` emits changes.
_GENERATOR_VERSION = 4

# Skips the check for `__html__` in Markup's constructor.
mark_safe: Callable[[str], Markup] = partial(str.__new__, Markup)

_BlockFunction = Callable[[Context], Iterator[str]]


@lru_cache(maxsize=1 << 12)
def escape_html_cached(text: str) -> str:
    """Return `text` with HTML's special characters escaped."""
    return str(escape(text)) if "&" in text or "<" in text or ">" in text or '"' in text or "'" in text else text


def _is_public_property(obj: object, attribute: str) -> bool:
    return not attribute.startswith("_") and isinstance(getattr(type(obj), attribute, None), property)


class _CodeGenerator(CodeGenerator):
    """Emits inline type checks that avoid calls into the sandbox for known-safe attributes and plain strings."""

    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        super().visit_Template(node, frame)
        self.writeline("escape_html_cached = environment.escape_html_cached")
        for name in sorted({access.attr for access in node.find_all(nodes.Getattr) if access.attr.isascii()}):
            self.writeline(f"safe_types_{name} = environment.safe_types_by_attribute[{name!r}]")
        for name in self.blocks:
            self.writeline(f"block_{name} = blocks[{name!r}] = environment.buffer_block(block_{name})")

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        if not node.attr.isascii() or iskeyword(node.attr):
            super().visit_Getattr(node, frame)
            return
        self.write(f"(_object.{node.attr} if type(_object := ")
        self.visit(node.node, frame)
        self.write(f") in safe_types_{node.attr} else environment.getattr(_object, {node.attr!r}))")

    def _output_child_to_const(self, node: nodes.Expr, frame: Frame, finalize: Any) -> str:
        # Filters depend on the page and the site, so `"a"|href` must not be constant-folded.
        if not isinstance(node, nodes.TemplateData | nodes.Const):
            raise nodes.Impossible
        return super()._output_child_to_const(node, frame, finalize)

    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        if frame.eval_ctx.autoescape and not frame.eval_ctx.volatile:
            self.write("(escape_html_cached(_value) if type(_value := ")
        else:
            super()._output_child_pre(node, frame, finalize)

    def _output_child_post(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        if frame.eval_ctx.autoescape and not frame.eval_ctx.volatile:
            self.write(") is str else _value if type(_value) is Markup else escape(_value))")
        else:
            super()._output_child_post(node, frame, finalize)


class TemplateSandbox(SandboxedEnvironment):
    """A sandboxed environment. `safe_types_by_attribute` maps an attribute name to the types that need no check."""

    code_generator_class = _CodeGenerator
    escape_html_cached = staticmethod(escape_html_cached)

    def __init__(self, **options: Any) -> None:
        super().__init__(optimized=False, cache_size=-1, **options)
        self.safe_types_by_attribute: dict[str, set[type]] = defaultdict(set)
        for name in ("first", "last", "index", "index0"):
            self.safe_types_by_attribute[name].add(LoopContext)

    def getattr(self, obj: Any, attribute: str) -> Any:
        """Return `attribute` of `obj` after the sandbox's check, and record a struct's field or property as safe."""
        if type(obj) is TemplateModule and type(macro := vars(obj).get(attribute)) is Macro:
            return macro
        if isinstance(obj, Struct) and (attribute in obj.__struct_fields__ or _is_public_property(obj, attribute)):
            self.safe_types_by_attribute[attribute].add(type(obj))
        return super().getattr(obj, attribute)

    def call(self, context: Context, obj: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Call `obj` from a template. A macro needs no check, because its own code is sandboxed."""
        if type(obj) is Macro and kwargs.keys() <= {"_loop_vars", "_block_vars"}:
            return self.call_macro(obj, args, context.eval_ctx.autoescape)
        return super().call(context, obj, *args, **kwargs)

    @staticmethod
    def call_macro(macro: Macro, arguments: tuple[object, ...], as_html: bool) -> str:
        """Return the output of `macro`, marked safe if `as_html`. An exact argument list skips Jinja's binding."""
        is_exact_call = len(arguments) == len(macro.arguments) and not (
            macro.caller or macro.catch_kwargs or macro.catch_varargs
        )
        text = macro._func(*arguments) if is_exact_call else str(macro(*arguments))
        return mark_safe(text) if as_html else text

    def clear_imported_modules(self) -> None:
        """Make each imported template run again, because its top-level variables may depend on the page's depth."""
        for template in (self.cache or {}).values():
            template._module = None

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Return a dict in place of Jinja's `ChainMap`, which is slow to copy for each page."""
        return {**self.globals, **(d or {})}

    @staticmethod
    def buffer_block(block: _BlockFunction) -> _BlockFunction:
        """Wrap `block` to yield one string, since each yielded string passes through every parent template."""

        def render_buffered(context: Context) -> Iterator[str]:
            yield "".join(block(context))

        return render_buffered


class _BestEffortBytecodeCache(jinja2.FileSystemBytecodeCache):
    """A bytecode cache that treats a corrupt file as a miss and ignores write errors."""

    def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        try:
            super().load_bytecode(bucket)
        except Exception:
            bucket.reset()

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def create_bytecode_cache(output_format: str) -> jinja2.BytecodeCache | None:
    """Return a cache for the compiled templates of `output_format`, or None if no directory is available.

    It holds executable code, so it is in the user's private temporary directory and never in the project.
    """
    with suppress(OSError, RuntimeError):
        return _BestEffortBytecodeCache(
            pattern=f"encyclopedia-{_GENERATOR_VERSION}-{jinja2.__version__}-{output_format}-%s.cache"
        )
    return None
