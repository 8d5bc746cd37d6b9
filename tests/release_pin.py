"""What a release promises. Run this with a release installed, to pin it:

python tests/release_pin.py tests/release/COMMIT BUILT_SITE
"""

import dataclasses
import inspect
import json
import re
import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.naive_bayes import GaussianNB

import fslib
from fslib.book.site.chapters import find_chapters
from fslib.cli import app
from fslib.sources import ROOT
from fslib.study.recorded import recorded_runs


def arguments(function):
    """Each argument's name, with whether it may be given by position, and its default."""
    return {
        name: [
            each.kind is each.POSITIONAL_OR_KEYWORD,
            None if each.default is each.empty else repr(each.default),
        ]
        for name, each in inspect.signature(function).parameters.items()
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    }


def members(kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("fslib")]
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    return sorted({name for base in own for name in [*vars(base), *fields] if not name.startswith("_")})


def flags():
    return {
        name: {flag: each.required for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        for name, command in app.commands.items()
    }


def picks(names, sizes=(7, None)):
    """Each selector's order, at a given size and at its own, in every variant."""
    rng = np.random.default_rng(0)
    wide = rng.lognormal(size=(40, 90)), np.arange(40) % 3
    digits = [part[:300] for part in load_digits(return_X_y=True)]
    tables = [load_wine(return_X_y=True), load_breast_cancer(return_X_y=True), digits, wide]
    found = {}
    for name in names:
        kind = getattr(fslib, name)
        if name == "SequentialSearch":
            found[name] = [kind(GaussianNB(), 3).fit(*tables[0]).order_.tolist()]
            continue
        for variant in [{}, {"variant": "skfeature"}][: 1 + ("variant" in arguments(kind))]:
            # In that variant SPEC's scores underflow on unscaled or wide tables, and rounding decides.
            some = [(tables[0][0] / 100, tables[0][1])] if name == "SPEC" and variant else tables
            found[" ".join([name, *variant.values()])] = [
                kind(size, **variant).fit(*table).order_.tolist()[:20] for table in some for size in sizes
            ]
    return found


def sections(notebook):
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return re.findall("^## (.+)", text, re.M)


def pin(folder, site):
    public = {name: getattr(fslib, name) for name in fslib.__all__}
    classes = {name: each for name, each in public.items() if inspect.isclass(each)}
    bases = "Selector", "Ranker", "GreedySelector"
    selectors = [
        name for name, each in classes.items() if issubclass(each, fslib.Selector) and name not in bases
    ]
    chapters = find_chapters(ROOT)
    promised = {
        "arguments": {name: arguments(each) for name, each in public.items()},
        "members": {name: members(each) for name, each in classes.items()},
        "flags": flags(),
        "parameters": {c.name: {name: each.default for name, each in c.parameters.items()} for c in chapters},
        "picks": picks(selectors),
        "sections": {chapter.name: sections(chapter.notebook()) for chapter in chapters},
        "addresses": {"pages": sorted(path.name for path in site.glob("*.html")), "runs": recorded_runs()},
    }
    parts = [
        f'"{part}": {{\n'
        + ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in entries.items())
        + "\n}"
        for part, entries in promised.items()
    ]
    (folder / "promised.json").write_text("{\n" + ",\n".join(parts) + "\n}\n")


if __name__ == "__main__":
    pin(*map(Path, sys.argv[1:]))
