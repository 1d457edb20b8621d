"""Each style is a generator: what it gives `self` before its `yield` must work after it, in a later event."""

import array
import bisect
import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import heapq
import itertools
import logging
import operator
import queue
import random
import re
import sys
import threading
import types
import typing
import weakref

import jeton


class Plain:
    def __init__(self, number=0):
        self.number = number

    def __call__(self):
        return self.number

    class Nested:
        pass


class Keyed:
    def __init__(self, number):
        self.number, self.friends = number, set()

    def __hash__(self):
        return self.number


@dataclasses.dataclass(order=True, frozen=True)
class Frozen:
    stamp: int
    extra: list = dataclasses.field(default_factory=list, compare=False)


class Line(list):
    served = 0


class Table(dict):
    def __missing__(self, key):
        return -key


class Box(typing.Generic[typing.AnyStr]):
    pass


class Right(enum.Flag):
    READ = 1
    WRITE = 2


Level = enum.IntEnum("Levels", "LOW HIGH")
NONE, NAMES = Plain(), {}
NAMES[NONE] = "none"


def aliases(self):
    self.a = self.b = []
    self.rows = [{}] * 2
    yield
    self.a.append(1)
    assert self.b == [1] and self.rows[0] is self.rows[1]


def equal_but_apart(self):
    self.a, self.b = Plain(), Plain()
    self.c, self.d = [], []
    yield
    assert self.a != self.b and self.c is not self.d


def heap_of_tuples(self):
    self.mine = (1000, 0.5, Plain())
    self.heap = [(2000, 0.5, Plain())]
    heapq.heappush(self.heap, self.mine)
    self.frozen = Frozen(1)
    self.sorted = [Frozen(2)]
    bisect.insort(self.sorted, self.frozen)
    yield
    assert self.heap[0] is self.mine and self.sorted[0] is self.frozen


def objects_as_keys(self):
    self.key = Plain(3)
    self.table, self.members = {self.key: 1, Plain(3): 2}, {self.key, *map(Plain, range(6))}
    self.order = [member.number for member in sorted(self.members, key=lambda member: member.number)]
    yield
    assert self.table[self.key] == 1 and self.key in self.members and len(self.members) == 7
    self.order = [member.number for member in self.members]


def cycles(self):
    self.a, self.b, self.loop = Keyed(1), Keyed(2), []
    self.a.friends.add(self.b)
    self.b.friends.add(self.a)
    self.loop.append((self.loop, self))
    yield
    assert self.b in self.a.friends and self.a in self.b.friends
    assert self.loop[0][0] is self.loop and self.loop[0][1] is self


def constants(self):
    self.mine, self.kind, self.nested = NONE, Plain, Plain.Nested()
    yield
    assert self.mine is NONE and NAMES[self.mine] == "none" and self.kind is Plain
    assert isinstance(self.nested, Plain.Nested)


def counters(self):
    self.ids, self.steps, self.turns = itertools.count(5), itertools.count(0, 2), iter([1, 2])
    self.votes = collections.Counter("aab")
    next(self.ids), next(self.steps), next(self.turns)
    yield
    assert (next(self.ids), next(self.steps), next(self.turns)) == (6, 2, 2)
    assert self.votes.most_common(1) == [("a", 2)]


def factories(self):
    self.base = 1
    self.nested = collections.defaultdict(lambda: collections.defaultdict(set))
    self.late = collections.defaultdict(lambda: self.base)
    self.fresh = collections.defaultdict(itertools.count().__next__)
    self.none = collections.defaultdict()
    self.fresh["a"]
    yield
    self.base = 2
    assert self.nested[1][2] == set() and self.late[0] == 2 and self.fresh["b"] == 1 and not self.none


def closures(self):
    count = 0

    def tick(step=1, *, times=1):
        nonlocal count
        count += step * times
        return count if count > 1 else tick()

    self.tick, self.read = tick, lambda: count
    yield
    assert self.tick() == 2 and self.read() == 2


def comparators(self):
    self.keys = [operator.itemgetter(0), functools.cmp_to_key(lambda a, b: a[0] - b[0]), min, sum, Plain(1).__eq__]
    self.tell, self.called = functools.partial(self.note, "Told."), Plain(4)
    self.wrapped = [self.keys[1]((2,)), self.keys[1]((1,))]
    yield
    assert min(self.wrapped).obj == (1,)
    assert all(sorted([(2,), (1,)], key=key) == [(1,), (2,)] for key in self.keys[:4])
    assert self.tell.func.__self__ is self and self.called() == 4


def logs(self):
    self.log, self.handler, self.out, self.say = logging.getLogger("p"), logging.StreamHandler(), sys.stdout, print
    self.adapter, self.format, self.module = logging.LoggerAdapter(self.log, {}), logging.Formatter("%(message)s"), re
    yield
    self.adapter.debug("quiet")
    assert self.log is logging.getLogger("p") and self.out is sys.stdout and self.module is re


def locks(self):
    self.lock, self.condition = threading.Lock(), threading.Condition()
    self.flag, self.permits = threading.Event(), threading.Semaphore(1)
    self.flag.set(), self.permits.acquire()
    yield
    with self.lock, self.condition:
        self.condition.notify_all()
    assert self.flag.is_set() and not self.permits.acquire(blocking=False)


def queues(self):
    self.mine = Frozen(1)
    self.simple, self.ranked = queue.SimpleQueue(), queue.PriorityQueue()
    self.simple.put(self.mine), self.ranked.put(Frozen(2)), self.ranked.put(self.mine)
    yield
    assert self.simple.get() is self.mine and self.ranked.get() is self.mine


def subclasses(self):
    self.line, self.table, self.box = Line([1]), Table({1: 2}), Box[str]()
    self.line.served = 3
    yield
    assert (self.line, self.line.served, self.table[1], self.table[5]) == ([1], 3, 2, -5)


def back_references(self):
    self.table = {}
    self.owner, self.view = weakref.ref(self), types.MappingProxyType(self.table)
    yield
    self.table[1] = 2
    assert self.owner() is self and self.view[1] == 2


def enums(self):
    self.rights, self.levels = Right.READ | Right.WRITE, {Level.HIGH: Right(0)}
    yield
    assert Right.READ in self.rights and not self.levels[Level.HIGH]


def library(self):
    def values():
        numbers = [decimal.Decimal("1.5"), fractions.Fraction(1, 3), 1j, array.array("i", [1]), datetime.timedelta(1)]
        return [*numbers, b"\xff", bytearray(2), re.compile("a+"), types.SimpleNamespace(a=[1]), slice(1, 2)]

    self.values, self.dice, self.table = values(), random.Random(1), {}
    self.keys, self.chain = self.table.keys(), collections.ChainMap(self.table)
    yield
    self.table[1] = 2
    assert self.values == values() and self.dice.random() == random.Random(1).random()
    assert list(self.keys) == [1] and self.chain[1] == 2


STYLES = [value for value in list(globals().values()) if isinstance(value, types.FunctionType)]


class Styles(jeton.Node):
    def on_request(self):
        self.on_message(self.id, types.SimpleNamespace(turn=0))

    def on_message(self, sender, message):
        """The second half of one style, on the fields that were restored, and then the first half of the next."""
        if message.turn:
            restored = dict(vars(self))
            style = STYLES[message.turn - 1](self)
            next(style)
            self.__dict__ = restored
            next(style, None)
        self.__dict__ = {}
        if message.turn == len(STYLES):
            return self.enter()
        next(STYLES[message.turn](self))
        self.send(self.id, "NEXT", turn=message.turn + 1)
