"""Runs a user's file as the main module, serves its `Node`, and reports what goes wrong.

Arguments: a copy of the source, the file's name, and the folder of its own modules, if it may have any.
"""

from __future__ import annotations

import functools
import io
import os
import site
import sys
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import jeton
from jeton_code import CannotKeepError, SortKey, main_code
from jeton_pack import adopt, pack_state

MOST_TRACED_LINES = 2000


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
    functools.cmp_to_key = SortKey.of
    module = ModuleType("__main__")
    module.__file__ = os.path.join(*folders, name)
    sys.modules["jeton_launch"], sys.modules["__main__"], sys.argv = sys.modules["__main__"], module, [name]
    sys.modules[jeton._SOLUTION] = module
    main_code.append(code)
    exec(code, vars(module))
    nodes = candidates()
    if len(nodes) == 1:
        trap_misspellings(nodes[0], source)
        serve(nodes[0], name, folders)
    elif nodes:
        names = " and ".join(cls.__name__ for cls in nodes)
        jeton._write({"error": f"{name} has more than one subclass of jeton.Node, {names}: keep one"})
    else:
        jeton._write({"error": f"{name} ended without replying, and has no subclass of jeton.Node"})


def candidates() -> list[type[jeton.Node]]:
    """The subclasses that have none of their own. One that does nothing, or is only imported, gives way."""
    leaves = [cls for cls in jeton._subclasses.values() if not cls.__subclasses__()]
    leaves = [cls for cls in leaves if handles_something(cls)] or leaves
    leaves = [cls for cls in leaves if cls.__module__ in ("__main__", jeton._SOLUTION)] or leaves
    return list({substance(cls): cls for cls in leaves}.values())


def substance(cls: type) -> type:
    """The class itself or, if it is empty, the one that it merely renames."""
    is_empty = all(name.startswith("__") and not callable(value) for name, value in vars(cls).items())
    return substance(cls.__bases__[0]) if is_empty and len(cls.__bases__) == 1 else cls


def handles_something(cls: type[jeton.Node]) -> bool:
    def is_stub(handler: object) -> bool:
        if not isinstance(handler, FunctionType) or handler.__closure__:
            return False
        return set(handler.__code__.co_names) <= {"NotImplementedError"}

    return not all(is_stub(getattr(cls, name)) for name in dir(cls) if name.startswith("on_"))


def serve(cls: type[jeton.Node], name: str, folders: list[str]) -> None:
    files = {key: getattr(module, "__file__", None) or "" for key, module in sys.modules.items()}
    own = ["__main__", jeton._SOLUTION, *sorted(key for key, file in files.items() if is_own(file, name, folders))]
    adopt({key: sys.modules[key] for key in own})
    try:
        jeton._serve(cls)
    except CannotKeepError as error:
        place = last_place(error, name, folders) or place_of_unkeepable(cls, name, folders) or name
        jeton._write({"error": f"{place}: {error}"})


def is_own(file: str, name: str, folders: list[str]) -> bool:
    """Python's own library may lie below the user's folder."""
    is_beside = any(file.startswith(os.path.join(folder, "")) for folder in folders)
    return file == name or is_beside and not file.startswith((os.path.dirname(os.__file__), os.path.dirname(__file__)))


def place_of(frame: FrameType, line: int) -> str:
    return f"{os.path.basename(frame.f_code.co_filename)}, line {line}"


def place_of_unkeepable(cls: type[jeton.Node], name: str, folders: list[str]) -> str | None:
    """Handles the event again, to find the line after which the state can no longer be kept."""
    node, last, culprit, lines = None, None, None, 0

    def step(frame: FrameType, event: str, _: object) -> Any:
        nonlocal node, last, culprit, lines
        if lines > MOST_TRACED_LINES or not is_own(frame.f_code.co_filename, name, folders):
            return None
        lines += 1
        if node is None:
            node = next((value for value in frame.f_locals.values() if isinstance(value, cls)), None)
        try:
            pack_state(node)
            culprit = None
        except CannotKeepError:
            culprit = culprit or last
        running = frame.f_back if event == "return" and frame.f_back else frame
        last = place_of(running, running.f_lineno)
        return step

    sys.settrace(step)
    try:
        jeton._handle(cls)
    except Exception:
        return culprit
    finally:
        sys.settrace(None)
    return None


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


def last_place(error: BaseException, name: str, folders: list[str]) -> str | None:
    """The last line of the user's own code that led to the error."""
    place, trace = None, error.__traceback__
    while trace:
        if is_own(trace.tb_frame.f_code.co_filename, name, folders):
            place = place_of(trace.tb_frame, trace.tb_lineno)
        trace = trace.tb_next
    return place


def describe(error: BaseException, name: str, folders: list[str]) -> str:
    place = last_place(error, name, folders) or name
    if isinstance(error, SyntaxError):
        place = f"{os.path.basename(error.filename or name)}, line {error.lineno or 1}"
        return f"{place}: {type(error).__name__}: {error.msg}"
    if isinstance(error, SystemExit):
        return f"{place}: the program called exit instead of replying"
    if isinstance(error, jeton._MisuseError):
        return f"{error.args[1] if len(error.args) > 1 else place}: {error.args[0]}"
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
