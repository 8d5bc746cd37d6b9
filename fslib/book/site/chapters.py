"""The chapters' sources, and the parameters that each declares."""

import ast
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from pydantic import TypeAdapter, ValidationError

from fslib.comma_list import names_in
from fslib.errors import InputError, unknown

if TYPE_CHECKING:
    from nbformat import NotebookNode


def tags(cell: "NotebookNode") -> list[str]:
    return cell.metadata.get("tags", [])


@dataclass(frozen=True)
class Parameter:
    """A line ``name: type = default  # meaning`` of a parameters cell."""

    name: str
    annotation: Any
    default: Any
    meaning: str

    @property
    def allowed(self) -> str:
        return _describe(TypeAdapter(self.annotation).json_schema())

    def check(self, value: Any) -> Any:
        """The value in its declared type. Text is converted, and split at commas for a list."""
        if isinstance(value, str) and TypeAdapter(self.annotation).json_schema().get("type") == "array":
            value = names_in(value)
        try:
            return TypeAdapter(self.annotation).validate_python(value)
        except ValidationError as error:
            cause = error.errors()[0]["msg"].removeprefix("Value error, ").rstrip(".")
            raise InputError(f"{self.name} cannot be {value!r}: {cause}. It takes {self.allowed}.") from error


def _describe(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return "one of " + ", ".join(word if word.isidentifier() else repr(word) for word in schema["enum"])
    if schema["type"] == "array":
        return f"a list, each {_describe(schema['items'])}"
    signs = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}
    limits = " and ".join(f"{sign} {schema[key]:g}" for key, sign in signs.items() if key in schema)
    kinds = {"string": "text", "integer": "an integer", "number": "a number", "boolean": "true or false"}
    return schema.get("description") or f"{kinds[schema['type']]} {limits}".strip()


@cache
def _parsed(script: str) -> "NotebookNode":
    import jupytext  # these are slow to import
    from nbformat import NotebookNode

    notebook = jupytext.reads(script, fmt="py:percent")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata = NotebookNode(kernelspec=NotebookNode(kernel))
    return notebook


@dataclass(frozen=True)
class Chapter:
    path: Path

    @property
    def name(self) -> str:
        return page_name(self.path.stem)

    @property
    def numbered_name(self) -> str:
        return self.path.stem.replace("_", "-")

    def notebook(self) -> "NotebookNode":
        return deepcopy(_parsed(self.path.read_text("utf-8")))

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        source = next(cell.source for cell in self.notebook().cells if "parameters" in tags(cell))
        names: dict[str, Any] = {}
        exec(compile(source, self.path.name, "exec"), names)
        found = {}
        for line in ast.parse(source).body:
            if isinstance(line, ast.AnnAssign):
                name = ast.unparse(line.target)
                annotation = eval(ast.unparse(line.annotation), names)
                comment = source.splitlines()[line.lineno - 1].partition("  # ")[2]
                found[name] = Parameter(name, annotation, default=names[name], meaning=comment)
        return found


def page_name(stem: str) -> str:
    """``14_your_data`` is the page ``your-data``."""
    return stem.lstrip("0123456789_").replace("_", "-")


def find_chapters(root: Path, names: Sequence[str] = ()) -> list[Chapter]:
    """The named chapters, or all of them, in the book's order."""
    chapters = [Chapter(path) for path in sorted((root / "notebooks").glob("[0-9]*.py"))]
    for name in set(names) - {chapter.name for chapter in chapters}:
        raise unknown("chapter", name, [chapter.name for chapter in chapters])
    return [chapter for chapter in chapters if not names or chapter.name in names]


def read_values(path: Path) -> dict[str, Any]:
    """A YAML file of names and values. All are read as text, so that 0011 does not become a number."""
    try:
        values = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"Cannot read the parameters in {path}: {error}") from error
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold lines of the form `name: value`.")
    return values


def assign(chapters: list[Chapter], values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Each chapter's checked values. ``name`` reaches every chapter that has it; ``chapter.name`` one."""
    assigned: dict[str, dict[str, Any]] = {chapter.name: {} for chapter in chapters}
    # One chapter's own value comes last, and so wins.
    for given in sorted(values, key=lambda given: "." in given):
        only, _, name = given.rpartition(".")
        takers = [
            chapter for chapter in chapters if name in chapter.parameters and only in ("", chapter.name)
        ]
        if not takers:
            valid = (
                f"{chapter.name}.{known}" if only else known
                for chapter in chapters
                for known in chapter.parameters
            )
            raise unknown("parameter", given, dict.fromkeys(valid))
        for chapter in takers:
            assigned[chapter.name][name] = chapter.parameters[name].check(values[given])
    return assigned
