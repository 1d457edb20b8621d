"""Says how to find or make again what is not plain data: classes, functions, loggers, locks and the like."""

from __future__ import annotations

import copyreg
import gc
import itertools
import sys
from _thread import LockType, RLock, allocate_lock
from _weakref import ref
from functools import cache, partial, reduce, total_ordering
from operator import methodcaller
from types import BuiltinMethodType, CodeType, FunctionType, MappingProxyType, MethodType, MethodWrapperType, ModuleType
from typing import Any

#: The user's file, which no loader can compile again.
main_code: list[CodeType] = []
#: By id, the path and the value of each global and class attribute of the user's modules.
globals_by_id: dict[int, tuple[str, Any]] = {}

_RLOCK: type = type(RLock())
_VIEWS: dict[type, str] = {type(getattr({}, name)()): name for name in ("keys", "values", "items")}


class CannotKeepError(Exception):
    """A value that cannot be part of a state or a message."""


@total_ordering
class SortKey:
    """Takes the place of `functools.cmp_to_key`, whose keys cannot be taken apart."""

    def __init__(self, compare: Any, obj: Any) -> None:
        self.compare, self.obj = compare, obj

    @classmethod
    def of(cls, mycmp: Any) -> Any:
        return partial(cls, mycmp)

    def __lt__(self, other: Any) -> Any:
        return self.compare(self.obj, other.obj) < 0

    def __eq__(self, other: Any) -> Any:
        return self.compare(self.obj, other.obj) == 0


def note_globals(modules: dict[str, ModuleType]) -> None:
    def note(owner: object, prefix: str) -> None:
        for name, value in list(vars(owner).items()):
            if not name.startswith("__") and id(value) not in globals_by_id:
                globals_by_id[id(value)] = prefix + name, value
                if isinstance(value, type) and value.__module__ in modules:
                    note(value, f"{prefix}{name}.")

    for name, module in modules.items():
        note(module, f"{name}:")


@cache
def find(path: str) -> Any:
    module, _, names = path.partition(":")
    __import__(module)
    return reduce(getattr, names.split(".") if names else [], sys.modules[module])


def path_of(value: Any) -> str | None:
    """By which `find` gives this very class, function or module."""
    if isinstance(value, ModuleType):
        return f"{value.__name__}:"
    if value is sys.stderr:
        return "sys:stderr"
    if not callable(value) or not hasattr(value, "__qualname__"):
        return None
    if id(value) in globals_by_id:
        return globals_by_id[id(value)][0]
    module = getattr(value, "__module__", None) or "builtins"
    found: Any = sys.modules.get(module)
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return f"{module}:{value.__qualname__}" if found is value else None


@cache
def class_path(cls: type) -> str:
    path = path_of(cls)
    if path is None:
        raise CannotKeepError(f"the class {cls.__name__} is defined inside a function: move it out")
    return path


def is_tool(value: object) -> bool:
    """It is no part of what a process knows, so it is not shown."""
    return callable(value) or type(value) in (LockType, _RLOCK) or type(value).__module__ == "logging"


def recipe(value: Any) -> tuple[Any, ...]:
    """As `__reduce__` gives it: a maker and its arguments, and perhaps a state, items and entries."""
    cls: Any = type(value)
    if cls is MethodType:
        return _method, (value.__func__, value.__self__)
    if cls in (BuiltinMethodType, MethodWrapperType):
        return getattr, (value.__self__, value.__name__)
    if cls is FunctionType:
        module = value.__globals__["__name__"]
        place = _place(module, value.__code__)
        return _function, (module, place, value.__defaults__, value.__kwdefaults__, value.__closure__)
    if cls is LockType:
        return _lock, (False, int(value.locked()))
    if cls is _RLOCK:
        return _lock, (True, int(repr(value).partition("count=")[2].split()[0]))
    if cls is itertools.count:
        # Python 3.14 has no other way to read a counter without advancing it.
        numbers = repr(value)[len("count(") : -1].split(",")
        return cls, tuple(float(number) if "." in number else int(number) for number in numbers)
    if cls is bytes:
        return bytes.fromhex, (value.hex(),)
    if cls is ref:
        return _weak, (value(),)
    if cls is MappingProxyType:
        return _read_only, tuple(gc.get_referents(value))
    if cls in _VIEWS:
        return _view, (gc.get_referents(value)[0], _VIEWS[cls])
    if cls.__name__ == "SimpleQueue" and cls.__module__ == "_queue":
        items = [value.get() for _ in range(value.qsize())]
        for item in items:
            value.put(item)
        return _filled, (cls, items)
    logging = sys.modules.get("logging")
    if logging and isinstance(value, logging.Logger):
        return logging.getLogger, (value.name,)
    if logging and isinstance(value, logging.Handler):
        return logging.StreamHandler, ()
    if isinstance(value, type):
        return find, (class_path(value),)
    try:
        made = copyreg.dispatch_table.get(cls, methodcaller("__reduce_ex__", 4))(value)
    except (TypeError, ValueError, NotImplementedError):
        made = None
    if isinstance(made, str):
        return find, (f"{cls.__module__}:{made}",)
    if not isinstance(made, tuple):
        raise CannotKeepError(
            f"a {cls.__name__} cannot be kept or sent: "
            "use numbers, texts, lists, deques, tuples, sets, dicts or plain classes of your own"
        )
    return made


@cache
def _codes(module: str) -> list[CodeType]:
    """Every piece of code in the module, in an order that is the same in each child."""
    spec: Any = sys.modules[module].__spec__
    codes = [spec.loader.get_code(module)] if spec else list(main_code)
    for code in codes:
        codes.extend(constant for constant in code.co_consts if isinstance(constant, CodeType))
    return codes


@cache
def _place(module: str, code: CodeType) -> int:
    if module not in sys.modules or code not in _codes(module):
        raise CannotKeepError("a function made by `eval` or `exec` cannot be kept or sent: write it with `def`")
    return _codes(module).index(code)


def _function(module: str, place: int, defaults: Any, keywords: Any, cells: Any) -> FunctionType:
    namespace = vars(find(f"{module}:"))
    function = FunctionType(_codes(module)[place], namespace, None, defaults, cells)
    function.__kwdefaults__ = keywords
    return function


def _method(function: Any, owner: object) -> MethodType:
    return MethodType(function, owner)


def _lock(is_reentrant: bool, holds: int) -> Any:
    lock: Any = RLock() if is_reentrant else allocate_lock()
    for _ in range(holds):
        lock.acquire()
    return lock


def _view(mapping: dict[Any, Any], name: str) -> Any:
    return getattr(mapping, name)()


def _read_only(mapping: dict[Any, Any]) -> Any:
    return MappingProxyType(mapping)


def _weak(target: object) -> Any:
    return ref(target)


def _filled(cls: type, items: list[Any]) -> Any:
    queue = cls()
    for item in items:
        queue.put(item)
    return queue
