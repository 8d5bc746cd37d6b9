"""What Sphinx needs to know of the pages: numbered figures and tables, and inherited arguments."""

import inspect
import json
import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.ext.napoleon.docstring import NumpyDocstring
from sphinx.util.docutils import SphinxDirective

_ARGUMENT = re.compile(r"^:(?:param|type) (\w+):.*(?:\n +.*)*", re.MULTILINE)
_AFTER_ARGUMENTS = re.compile(r"^(:ivar|\.\. rubric)|\Z", re.MULTILINE)


class computed_table(nodes.figure):
    """A figure that Sphinx counts among the tables."""


class Numbered(SphinxDirective):
    """Its content is JSON: a label, a caption that stays text, and HTML."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        label, text, html = json.loads(self.content[0])
        caption = nodes.caption("", text)
        body = nodes.raw("", html, format="html")
        node = (
            computed_table("", caption, body)
            if label.startswith("table")
            else nodes.figure("", body, caption)
        )
        node["classes"] += ["computed", "mathjax_ignore"]
        self.options["name"] = label
        self.add_name(node)
        return [node]


def _described_arguments(kind: type) -> dict[str, str]:
    """What a class's own docstring says of each argument, unless that is only "As in" a base class."""
    fields: dict[str, list[str]] = {}
    for field in _ARGUMENT.finditer(str(NumpyDocstring(inspect.cleandoc(kind.__doc__ or "")))):
        fields.setdefault(field[1], []).append(field[0])
    return {name: "\n".join(texts) for name, texts in fields.items() if ": As in ``" not in texts[0]}


def _inherit_arguments(app: Sphinx, what: str, name: str, kind: Any, options: Any, lines: list[str]) -> None:
    """Where a class says nothing of an argument, use its base class's words."""
    if what != "class" or not kind.__doc__:
        return
    described: dict[str, str] = {}
    for base in reversed(kind.__mro__):
        described |= _described_arguments(base)
    arguments = [
        described[argument] for argument in inspect.signature(kind).parameters if argument in described
    ]
    if arguments:
        text = _ARGUMENT.sub("", "\n".join(lines))
        at = next(_AFTER_ARGUMENTS.finditer(text)).start()
        lines[:] = "\n".join([text[:at], *arguments, "", text[at:]]).split("\n")


def add_to(app: Sphinx) -> None:
    as_figure = (lambda self, node: self.visit_figure(node), lambda self, node: self.depart_figure(node))
    app.add_enumerable_node(computed_table, "table", html=as_figure)
    app.add_directive("numbered", Numbered)
    app.connect("autodoc-process-docstring", _inherit_arguments, priority=600)  # after napoleon
