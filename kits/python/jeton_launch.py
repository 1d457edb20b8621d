"""Runs a user's file as the main module, serves its `Node`, and reports what goes wrong.

Arguments: a copy of the source, the file's name, and the folder of its own modules, if it may have any.
"""

from __future__ import annotations

import io
import os
import site
import sys
from types import ModuleType

import jeton
from jeton_state import CannotKeepError


def run(copy: str, name: str, folders: list[str]) -> None:
    with open(copy, "rb") as file:
        source = file.read()
    code = compile(source, name, "exec", dont_inherit=True)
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
    leaves = [cls for cls in jeton._subclasses if not cls.__subclasses__()]
    if len(leaves) == 1:
        jeton._serve(leaves[0])
    elif leaves:
        names = " and ".join(cls.__name__ for cls in leaves)
        jeton._write({"error": f"{name} has more than one subclass of jeton.Node, {names}: keep one"})
    else:
        jeton._write({"error": f"{name} ended without replying, and has no subclass of jeton.Node"})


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
    if isinstance(error, CannotKeepError):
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
