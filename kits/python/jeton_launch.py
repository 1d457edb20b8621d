"""Runs a user's file as the main module, serves its `Node`, and reports what goes wrong.

Arguments: a copy of the source, the file's name, and the folder of its own modules, if it may have any.
"""

from __future__ import annotations

import io
import os
import site
import sys
from types import CodeType, ModuleType

import jeton
from jeton_state import CannotKeepError


class MisspeltError(Exception):
    """An event has no handler, but a method that nothing calls has almost its name."""


def run(copy: str, name: str, folders: list[str]) -> None:
    with open(copy, "rb") as file:
        source = file.read()
    code = compile(source, name, "exec", dont_inherit=True)
    intern_texts(code)
    if "jeton" in code.co_names and "Node" in code.co_names:
        jeton._take_output()
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    if b"random" in source:
        import random

        random.seed(os.environ.get("JETON_SEED"))
    # Last, so that a file called `queue.py` does not hide Python's own.
    sys.path.extend(folders)
    site.setquit()
    module = ModuleType("__main__")
    module.__file__ = os.path.join(*folders, name)
    sys.modules["jeton_launch"], sys.modules["__main__"], sys.argv = sys.modules["__main__"], module, [name]
    exec(code, vars(module))
    leaves = [cls for cls in jeton._subclasses.values() if not cls.__subclasses__()]
    if len(leaves) == 1:
        trap_misspellings(leaves[0], source)
        jeton._serve(leaves[0])
    elif leaves:
        names = " and ".join(cls.__name__ for cls in leaves)
        jeton._write({"error": f"{name} has more than one subclass of jeton.Node, {names}: keep one"})
    else:
        jeton._write({"error": f"{name} ended without replying, and has no subclass of jeton.Node"})


def intern_texts(constant: object) -> None:
    """Python does so by itself only for texts that look like names."""
    if isinstance(constant, str):
        sys.intern(constant)
    elif isinstance(constant, CodeType):
        intern_texts(constant.co_consts)
    elif isinstance(constant, tuple):
        for item in constant:
            intern_texts(item)


def trap_misspellings(cls: type[jeton.Node], source: bytes) -> None:
    """A method that the source names again, or may look up by name, is a helper."""

    def gist(name: str) -> str:
        return name.lower().replace("_", "").removeprefix("on")

    handlers = {gist(name): name for name in vars(jeton.Node) if name.startswith("on_")}
    for name in dir(cls):
        is_stray = name.lower().startswith("on") and name not in handlers.values()
        if is_stray and source.count(name.encode()) == 1 and b"getattr" not in source:
            from difflib import get_close_matches

            for near in get_close_matches(gist(name), handlers, n=1, cutoff=0.75):
                trap(cls, handlers[near], name)


def trap(cls: type[jeton.Node], handler: str, stray: str) -> None:
    def complain(*_: object) -> None:
        raise MisspeltError(f"`{stray}` is not a handler; did you mean `{handler}`?")

    if getattr(cls, handler) is getattr(jeton.Node, handler):
        setattr(cls, handler, complain)


def describe(error: BaseException, name: str, folders: list[str]) -> str:
    """The error, with the last line of the user's own code that led to it."""
    place, trace = name, error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        if code.co_filename == name or os.path.dirname(code.co_filename) in folders:
            place = f"{os.path.basename(code.co_filename)}, line {trace.tb_lineno}"
        trace = trace.tb_next
    if isinstance(error, SyntaxError):
        place = f"{os.path.basename(error.filename or name)}, line {error.lineno or 1}"
        return f"{place}: {type(error).__name__}: {error.msg}"
    if isinstance(error, SystemExit):
        return f"{place}: the program called exit instead of replying"
    if isinstance(error, (CannotKeepError, MisspeltError)):
        return f"{place}: {error}"
    text = f"{place}: {type(error).__name__}: {error}".removesuffix(": ")
    # These folders may have another name in each run.
    for folder in [os.path.dirname(jeton.__file__), *folders]:
        text = text.replace(os.path.join(folder, ""), "")
    return text


def main() -> None:
    copy, name, *folders = sys.argv[1:]
    try:
        run(copy, name, folders)
        return
    except MemoryError:
        # Built in advance: there may be no room to build anything now.
        os.write(jeton._replies or 1, b'{"error":"out of memory"}\n')
    except BaseException as error:
        jeton._write({"error": describe(error, name, folders)})


if __name__ == "__main__":
    main()
