"""The shorthands of babel: sequences of one or two characters that act as commands in text."""

from encyclopedia.read.books.latex.command_table import CommandTable
from encyclopedia.read.books.latex.interpreter import Interpreter

COMMANDS = CommandTable()

_GERMAN_LANGUAGES = ("german", "ngerman", "germanb", "austrian", "naustrian", "swissgerman", "nswissgerman")
_GERMAN_SHORTHANDS = {
    **{f'"{key}': text for key, text in zip("aouAOUsz`'<>=~", "äöüÄÖÜßß„“«»--", strict=True)},
    **dict.fromkeys(('"-', '""', '"|'), ""),
}


def load_language_shorthands(interpreter: Interpreter, package_name: str, options: list[str]) -> None:
    """Activate the shorthands of the main language, if loading `package_name` with `options` selects one."""
    document, language = interpreter.document, package_name
    if package_name == "babel":
        if any(option.startswith("shorthands") for option in options):
            return
        class_options = document.options_by_package.get(f"{document.class_name}.cls", [])
        languages = [option.partition("=")[2].strip() for option in options if option.startswith("main")]
        languages = languages or [option for option in options if "=" not in option]
        languages = languages or [option for option in class_options if option in (*_GERMAN_LANGUAGES, "english")]
        language = languages[-1] if languages else ""
    if language in _GERMAN_LANGUAGES:
        document.shorthands = _GERMAN_SHORTHANDS | document.shorthands
        document.shorthand_characters += '"'


@COMMANDS.text.register("useshorthands shorthandon shorthandoff")
def _switch_shorthand_characters(interpreter: Interpreter, command: str) -> None:
    interpreter.input.consume_token("*")
    characters = set(interpreter.read_name()) - set("\\{}$%& ")
    active_characters = set(interpreter.document.shorthand_characters)
    result = active_characters - characters if command == "shorthandoff" else active_characters | characters
    interpreter.set_in_group(interpreter.document, "shorthand_characters", "".join(sorted(result)))


@COMMANDS.text.register("defineshorthand")
def _define_shorthand(interpreter: Interpreter, _: str) -> None:
    interpreter.input.read_optional_argument()
    name = interpreter.read_name()
    interpreter.document.shorthands[name] = interpreter.input.read_argument()
