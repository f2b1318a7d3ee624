"""Evaluate a definition from inputs and from other definitions."""

from collections.abc import Callable, Mapping
from fractions import Fraction

from encyclopedia.expressions import arithmetic, calculus, functions, infix_operators, iteration, scalars
from encyclopedia.expressions.alternative_readings import find_alternative_tree
from encyclopedia.expressions.arithmetic import Number
from encyclopedia.expressions.context import EvaluationContext, Readings, create_step_limit_error
from encyclopedia.expressions.definitions import ParsedEquations
from encyclopedia.expressions.distributions import get_pi
from encyclopedia.expressions.errors import UndefinedValueError, UnresolvedNameError, UnsupportedExpressionError
from encyclopedia.expressions.syntax_tree import ITERATION_OPERATORS, Definition, ExpressionNode
from encyclopedia.expressions.values import ONE, Matrix, Value, Vector, require_scalar

MAX_NESTING = 100

ExpressionValue = Number | tuple[Number, ...]
# Returns a name's value, or None if the name is unknown. Raises `UndefinedValueError` if the value is undefined.
type ValueLookup = Callable[[str], ExpressionValue | Value | None]
type VariableBindings = Mapping[str, Value]

_CONSTANTS: dict[str, Callable[[], Value]] = {"pi": get_pi, "e": lambda: scalars.compute_exponential(ONE)}
# The meaning of a bar or a prime on the name of a list or matrix, unless the marked name has a value of its own.
_SUFFIX_FUNCTIONS = {"bar": "mean", "prime": "transpose"}


class Evaluator:
    """An evaluator for one set of inputs. A name resolves to its input, else its definition, else its fallback.

    `evaluate_node` and `evaluate_definition` return a dimensionless scalar as a fraction or a float. The other methods
    return any `Value`. All of them may raise the errors in `expressions.errors`.
    """

    def __init__(
        self,
        equations: ParsedEquations,
        lookup_input: ValueLookup,
        lookup_fallback: ValueLookup = lambda name: None,
        readings: Readings | None = None,
    ) -> None:
        self.equations, self.lookup_input, self.lookup_fallback = equations, lookup_input, lookup_fallback
        self.context = EvaluationContext(readings)
        self.nesting_depth = self.derivative_level = 0
        self.evaluation_stack: list[str] = []
        self.cached_values: dict[str, Value] = {}
        self.constant_names: set[str] = set()
        # The variables of the enclosing derivatives, integrals and limits, which other definitions also read.
        self.variables: dict[str, Value] = {}

    def evaluate_node(self, node: ExpressionNode, bindings: VariableBindings) -> Number:
        """Return the number that the tree `node` evaluates to."""
        return _convert_to_number(self.evaluate_value(node, bindings))

    def evaluate_definition(self, definition: Definition) -> Number:
        """Return the number that `definition` evaluates to."""
        return _convert_to_number(self._evaluate_body(definition, {}))

    def evaluate_name(self, name: str, bindings: VariableBindings | None = None) -> tuple[Definition, Value | None]:
        """Return the first definition of `name` that can be evaluated, and its value, which is None if undefined."""
        if name in self.evaluation_stack:
            raise UnresolvedNameError(name, f'"{name}" is defined in terms of itself')
        errors: list[UnresolvedNameError | UnsupportedExpressionError] = []
        for definition in self.equations.definitions[name]:
            try:
                return definition, self._evaluate_body(definition, bindings or {})
            except UndefinedValueError:
                return definition, None
            except (UnresolvedNameError, UnsupportedExpressionError) as error:
                errors.append(error)
        raise next((error for error in errors if isinstance(error, UnresolvedNameError)), errors[0])

    def evaluate_value(self, node: ExpressionNode, bindings: VariableBindings) -> Value:
        """Return the value of the tree `node`. `bindings` has the index variables and function parameters."""
        self.context.count_steps(3**self.derivative_level)
        if self.nesting_depth > MAX_NESTING:
            raise create_step_limit_error()
        self.nesting_depth += 1
        try:
            return self._apply_operator(node, bindings)
        except ZeroDivisionError, ValueError:
            raise UndefinedValueError from None
        except OverflowError:
            raise arithmetic.create_magnitude_error() from None
        finally:
            self.nesting_depth -= 1

    def evaluate_with_variable(
        self, node: ExpressionNode, bindings: VariableBindings, name: str, value: Value
    ) -> Value:
        """Return the value of `node` when `name` is `value`, both in `node` and in the definitions that it reads."""
        outer_variables, outer_values = self.variables, self.cached_values
        self.variables = {**outer_variables, name: value}
        self.cached_values = dict(self.variables)
        try:
            return self.evaluate_value(node, {**bindings, name: value})
        finally:
            self.variables, self.cached_values = outer_variables, outer_values

    def is_constant(self, node: ExpressionNode, bindings: VariableBindings) -> bool:
        """Return whether the name `node`, which must have been evaluated, resolved to π or e."""
        return node.text in self.constant_names and node.text not in bindings

    def get_array(self, name: str, bindings: VariableBindings) -> Vector | Matrix:
        """Return the list or matrix `name`."""
        value = bindings[name] if name in bindings else self._get_cached_value(name)
        if not isinstance(value, tuple | Matrix):
            raise UnresolvedNameError(name, f'"{name}" is a number where a list is needed')
        return value

    def get_index_origin(self, name: str) -> int:
        """Return the index of the first item of the list `name`."""
        return 0 if name in self.equations.zero_based_names else 1

    def _evaluate_body(self, definition: Definition, bindings: VariableBindings) -> Value:
        if definition.body is None:
            raise UnsupportedExpressionError(definition.unsupported_reason)
        self.evaluation_stack.append(definition.name)
        try:
            return self.evaluate_value(definition.body, bindings)
        finally:
            self.evaluation_stack.pop()

    def _apply_operator(self, node: ExpressionNode, bindings: VariableBindings) -> Value:
        if (alternative := find_alternative_tree(node)) and self.context.get_reading(alternative[0]):
            node = alternative[1]
        match node.op:
            case "number":
                return Fraction(node.text)
            case "name":
                return bindings[node.text] if node.text in bindings else self._get_cached_value(node.text)
            case "group":
                return self.evaluate_value(node.args[0], bindings)
            case "+":
                return infix_operators.evaluate_sum(self, node, bindings)
            case "*":
                return infix_operators.evaluate_product(self, node, bindings)
            case "item":
                indexes = (scalars.require_real(self.evaluate_value(index, bindings)) for index in node.args)
                return self._get_item(node.text, list(map(arithmetic.require_integer, indexes)), bindings)
            case "cases":
                for branch, condition in zip(node.args[::2], node.args[1::2], strict=True):
                    if self.evaluate_value(condition, bindings):
                        return self.evaluate_value(branch, bindings)
                raise UndefinedValueError
            case "call":
                return self._evaluate_call(node, bindings)
            case "prime":
                return self._differentiate_call(node.args[0], self.evaluate_value(node.args[1], bindings))
            case "derivative":
                return calculus.evaluate_derivative(self, node, bindings)
            case "integral":
                return calculus.evaluate_integral(self, node, bindings)
            case "limit":
                return calculus.evaluate_limit(self, node, bindings)
            case "mod" if (residue := infix_operators.evaluate_modular_power(self, node, bindings)) is not None:
                return residue
            case "infinity":
                raise UnsupportedExpressionError(r"\infty is read only as a limit of a sum, an integral or \lim")
        if node.op in ITERATION_OPERATORS:
            return iteration.evaluate_iteration(self, node, bindings)
        operands = [self.evaluate_value(operand, bindings) for operand in node.args]
        if node.op == "^" and node.args[1].text == "T" and isinstance(operands[0], tuple | Matrix):
            raise UnsupportedExpressionError(r"^T may be a power or a transpose, since T has a value; write ^\top")
        if node.op == "transpose" and node.text and not isinstance(operands[0], tuple | Matrix):
            if node.text == "T":
                raise UnresolvedNameError("T")
            raise UnsupportedExpressionError("a prime after a bracket is read only as the transpose of a matrix")
        return functions.apply_function(self.context, node.op, operands, node.text)

    def _get_parameters(self, name: str) -> tuple[str, ...]:
        return next(item.parameters for item in self.equations.definitions[name][::-1] if item.parameters)

    def _evaluate_call(self, node: ExpressionNode, bindings: VariableBindings) -> Value:
        # In f(t) = g(t) h(t), t is passed by name, because its value may never be needed.
        argument_values = {
            name: self.evaluate_value(argument, bindings)
            for name, argument in zip(self._get_parameters(node.text), node.args, strict=True)
            if (argument.op, argument.text) != ("name", name) or name in bindings
        }
        return _require_defined(self.evaluate_name(node.text, argument_values)[1])

    def _differentiate_call(self, function: ExpressionNode, point: Value) -> Value:
        """Return the derivative at `point` of `function`, which is a function's name or another derivative."""

        def evaluate_function(argument: Value) -> Value:
            if function.op == "prime":
                return self._differentiate_call(function.args[0], argument)
            (parameter,) = self._get_parameters(function.text)
            call = ExpressionNode("call", (ExpressionNode("name", text=parameter),), function.text)
            return self.evaluate_with_variable(call, {}, parameter, argument)

        return calculus.differentiate_function(self, evaluate_function, point)

    def _get_cached_value(self, name: str) -> Value:
        if name not in self.cached_values:
            self.cached_values[name] = self._resolve_name(name)
        return self.cached_values[name]

    def _resolve_name(self, name: str) -> Value:
        """Return the value of `name` as an input, definition, fallback, constant, mean or list item such as x_2."""
        if (value := self.lookup_input(name)) is not None:
            return self._convert_input(value)
        lookup_error: UnresolvedNameError | UnsupportedExpressionError = UnresolvedNameError(name)
        if (defined_name := self.equations.resolve_alias(name)) in self.equations.definitions:
            try:
                return _require_defined(self.evaluate_name(defined_name)[1])
            except (UnresolvedNameError, UnsupportedExpressionError) as error:
                lookup_error = error
        if (value := self.lookup_fallback(name)) is not None:
            return self._convert_input(value)
        if name in _CONSTANTS and name not in self.equations.definitions:
            self.constant_names.add(name)
            return _CONSTANTS[name]()
        stem, _, suffix = name.rpartition("_")
        indexes = suffix.split(",")
        if stem and (suffix in _SUFFIX_FUNCTIONS or all(index.isdecimal() and len(index) < 10 for index in indexes)):
            try:
                array = self.get_array(stem, {})
            except UnresolvedNameError:
                raise lookup_error from None
            if suffix in _SUFFIX_FUNCTIONS:
                return functions.apply_function(self.context, _SUFFIX_FUNCTIONS[suffix], [array])
            is_digit_pair = isinstance(array, Matrix) and len(suffix) == 2
            return self._get_item(stem, list(map(int, suffix if is_digit_pair else indexes)), {})
        raise lookup_error

    def _convert_input(self, value: ExpressionValue | Value) -> Value:
        if isinstance(value, tuple):
            # A numerical method resolves each name again for every sample.
            self.context.count_steps(len(value) if self.variables else 0)
            return tuple(require_scalar(self._convert_input(item)) for item in value)
        return arithmetic.convert_from_number(value) if isinstance(value, float | int) else value

    def _get_item(self, name: str, indexes: list[int], bindings: VariableBindings) -> Value:
        """Return the element of the list or matrix `name` at `indexes`. One index of a matrix selects a row."""
        value: Value = self.get_array(name, bindings)
        origin = self.get_index_origin(name)
        for index in indexes:
            if not isinstance(value, tuple | Matrix):
                raise UnresolvedNameError(name, f'"{name}" has fewer than {len(indexes)} axes')
            items = value.rows if isinstance(value, Matrix) else value
            if not origin <= index < origin + len(items):
                message = f'"{name}" has {len(items)} items, counted from {origin}, and item {index} is needed'
                raise UnresolvedNameError(name, message)
            value = items[index - origin]
        return value


def _convert_to_number(value: Value) -> Number:
    return arithmetic.convert_to_number(scalars.require_real(value))


def _require_defined(value: Value | None) -> Value:
    if value is None:
        raise UndefinedValueError
    return value
