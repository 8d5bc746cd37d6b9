"""What identifies a plug-in: its settings, its source, and the local modules that it imports."""

import ast
import inspect
import re
import sys
from contextlib import suppress
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from sklearn import config_context

from fslib.hashing import digest
from fslib.selectors import Selector, SequentialSearch
from fslib.selectors.robust import Robust

#: Starts the hash of one of fslib's own classes, which leaves out fslib's source.
BY_SETTINGS = "settings:"


def is_local(name: str, module: object) -> bool:
    """Whether it is a module that was imported from the working directory."""
    if not inspect.ismodule(module):
        return False
    top = Path.cwd() / name.partition(".")[0]
    file = Path(vars(module).get("__file__") or "")
    return top.name != "fslib" and (file == Path(f"{top}.py") or file.is_relative_to(top))


def source_hash(estimator: Any, named_module: ModuleType | None) -> str:
    """The hash of settings and source. After a plus sign comes that of any other local modules."""
    own_modules = [named_module, sys.modules.get(type(estimator).__module__)]
    if type(estimator).__module__.startswith("fslib."):
        with config_context(print_changed_only=True):
            settings = " ".join(estimator.__repr__(N_CHAR_MAX=10**6).split())
        own = BY_SETTINGS + _plain(settings)
        hashed = []
    else:
        own = _own_hash(estimator, own_modules)
        hashed = own_modules

    functions = filter(callable, estimator.get_params().values())
    used = _with_imports([*own_modules, *map(inspect.getmodule, functions)])
    others = [_source(module) or "" for module in used if module not in hashed]
    return f"{own}+{digest(*others)}" if others else own


def same_source(stored: str, now: str) -> bool:
    """Format 1 has no hash of other modules."""
    return stored == now or stored == now.rpartition("+")[0]


def _plain(text: str) -> str:
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def _source(module: ModuleType | None) -> str | None:
    with suppress(OSError, TypeError, UnicodeError):
        return Path(inspect.getfile(module)).read_text("utf-8")  # type: ignore[arg-type]
    return None


def _own_hash(estimator: Any, modules: list[ModuleType | None]) -> str:
    arguments = estimator.get_params()
    if isinstance(estimator, Selector):  # inherited arguments that are newer than format 1
        if arguments.get("task", "") is None:
            del arguments["task"]
        if isinstance(estimator, Robust) and arguments.get("robust") is False:
            del arguments["robust"]
        if arguments.get("clip_outliers") is True and isinstance(estimator, Robust | SequentialSearch):
            del arguments["clip_outliers"]
        if arguments.get("n_anchors", "") is None:
            arguments = {name: arguments[name] for name in arguments.keys() - {"n_anchors", "random_state"}}
    with config_context(print_changed_only=False):
        settings = _plain(repr(sorted(arguments.items())))
    sources = [text for text in map(_source, modules) if text is not None]
    if not sources:  # defined in a notebook or at a prompt
        methods = [member.__code__ for member in vars(type(estimator)).values() if inspect.isfunction(member)]
        instructions = [(code.co_code, code.co_names) for code in methods]
        constants = [[value for value in code.co_consts if not inspect.iscode(value)] for code in methods]
        sources = [repr([instructions, constants])]
    return digest(type(estimator).__qualname__, settings, *sources)


def _with_imports(modules: list[ModuleType | None]) -> list[ModuleType]:
    """The local ones among these, and among all that they import."""
    found: dict[str, ModuleType] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module and module.__name__ not in found and is_local(module.__name__, module):
            found[module.__name__] = module
            waiting += [sys.modules.get(name) for name in _imported_names(module)]
    return [found[name] for name in sorted(found)]


def _imported_names(module: ModuleType) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(_source(module) or "")):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = resolve_name("." * node.level + (node.module or ""), module.__package__)
                names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return names
