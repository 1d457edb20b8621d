"""Looks for holes in the built-in labs: wrong programs that get full marks.

    python3 tests/mutants/mutate.py target/release/jeton [LAB ...]

It makes every small change that it knows to the right solutions in tests/labs, marks each mutant, and puts those with
full marks before the lab's oracles in oracles.toml. It exits with 1 if one of them is shown to be wrong.
"""

from __future__ import annotations

import argparse
import ast
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import product
from pathlib import Path
from typing import Any

import tomllib

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

OPERATORS: dict[type[ast.AST], list[type[Any]]] = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.Eq],
    ast.Eq: [ast.LtE, ast.GtE],
    ast.NotEq: [ast.Lt, ast.Gt],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
}
NAMES = {"min": "max", "max": "min", "sender": "self.id", "self.others": "self.processes"}


class Fate(Enum):
    NOTHING = "scores 0"
    CAUGHT = "loses marks"
    WRONG = "WRONG, with full marks"
    DIFFERS = "full marks, and another result than its original"
    ALIKE = "full marks, and no oracle tells it from its original"


@dataclass(frozen=True)
class Mutant:
    change: str
    source: str


def replacements(node: ast.AST) -> Iterator[str]:
    """What a slip might have put in the place of this node."""
    text = ast.unparse(node)
    if text in NAMES and isinstance(getattr(node, "ctx", None), ast.Load):
        yield NAMES[text]
    if isinstance(node, (ast.Assign, ast.AugAssign, ast.Delete)) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    ):
        yield "pass"
    if isinstance(node, ast.AugAssign):
        yield f"{ast.unparse(node.target)} = {ast.unparse(node.value)}"
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield str(not node.value)
    elif isinstance(node, ast.Constant) and isinstance(node.value, int):
        yield from (str(node.value + 1), str(node.value - 1))
    elif isinstance(node, ast.BoolOp):
        for left_out in node.values:
            yield ast.unparse(ast.BoolOp(node.op, [value for value in node.values if value is not left_out]))
    elif isinstance(node, ast.Compare):
        for operator in OPERATORS.get(type(node.ops[0]), []):
            yield ast.unparse(ast.Compare(node.left, [operator(), *node.ops[1:]], node.comparators))
        # These mistake the id 0, or an empty value, for None.
        if isinstance(node.ops[0], (ast.Is, ast.IsNot)):
            yield f"{'not' if isinstance(node.ops[0], ast.Is) else 'bool'}({ast.unparse(node.left)})"
    elif isinstance(node, (ast.List, ast.ListComp)) and ast.unparse(node) != "[]":
        yield f"list(filter(None, {text}))"
    elif isinstance(node, ast.BinOp):
        yield from map(ast.unparse, (node.left, node.right))
        for operator in OPERATORS.get(type(node.op), []):
            yield ast.unparse(ast.BinOp(node.left, operator(), node.right))
    elif isinstance(node, ast.Call) and ast.unparse(node.func) in ("min", "max") and len(node.args) == 2:
        yield from map(ast.unparse, node.args)


def changes(tree: ast.AST) -> Iterator[tuple[ast.expr | ast.stmt, str]]:
    hints = [getattr(node, field, None) for node in ast.walk(tree) for field in ("annotation", "returns")]
    in_hints = {part for hint in hints if hint for part in ast.walk(hint)}
    for node in ast.walk(tree):
        if isinstance(node, (ast.expr, ast.stmt)) and node not in in_hints:
            yield from ((node, text) for text in replacements(node))
        conditions = [node.test] if isinstance(node, (ast.If, ast.IfExp)) else getattr(node, "ifs", [])
        yield from ((condition, text) for condition in conditions for text in ("True", "False"))


def changes_for_one_kind(tree: ast.AST) -> Iterator[tuple[ast.expr, str]]:
    """Slips in what a handler does for every message, made for one kind of message only."""
    tests = (node for node in ast.walk(tree) if isinstance(node, ast.Compare))
    kinds = {ast.unparse(test.comparators[0]) for test in tests if ast.unparse(test.left) == "message.kind"}
    handlers = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and node.name == "on_message")
    assignments = (node for handler in handlers for node in handler.body if isinstance(node, ast.Assign))
    for node in (part for assignment in assignments for part in ast.walk(assignment.value)):
        if isinstance(node, ast.expr):
            for text, kind in product(replacements(node), sorted(kinds)):
                yield node, f"({text}) if message.kind == {kind} else ({ast.unparse(node)})"


def mutants(source: str) -> Iterator[Mutant]:
    lines = source.encode().splitlines(keepends=True)
    tree = ast.parse(source)
    for node, text in [*changes(tree), *changes_for_one_kind(tree)]:
        assert node.end_lineno is not None
        before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
        after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
        inserted = f"({text})" if isinstance(node, ast.expr) else text
        yield Mutant(f"{node.lineno}: {ast.unparse(node)} -> {text}", before.decode() + inserted + after.decode())


@dataclass(frozen=True)
class Bench:
    jeton: Path
    lab: Path
    oracles: list[dict[str, Any]]
    folder: Path

    def ask(self, source: str, *arguments: str | Path) -> dict[str, Any]:
        """What a command prints as JSON, with the source in mutant.py."""
        (self.folder / "mutant.py").write_text(source)
        ended = subprocess.run([self.jeton, *arguments], cwd=self.folder, capture_output=True, text=True)
        if not ended.stdout:
            sys.exit(ended.stderr)
        answer: dict[str, Any] = json.loads(ended.stdout)
        return answer

    def consult(self, source: str, oracle: dict[str, Any], command: str, *flags: str) -> dict[str, Any]:
        (self.folder / "oracle.toml").write_text(oracle["lesson"])
        return self.ask(source, command, "oracle.toml", "--program", "mutant.py", "--json", *flags)

    def is_refuted(self, source: str) -> bool:
        searches = (oracle for oracle in self.oracles if "check" in oracle)
        return any(self.consult(source, one, "check", *one["check"])["verdict"] == "violated" for one in searches)

    def results(self, source: str) -> Iterator[object]:
        for oracle in self.oracles:
            for seed in range(oracle.get("seeds", 0)):
                report = self.consult(source, oracle, "run", "--seed", str(seed), "--max-events", "5000")
                ends = [(process.get("decision"), process.get("leader")) for process in report["processes"].values()]
                yield report.get("entries"), ends, report["properties"]

    def fate(self, source: str, original_results: list[object]) -> Fate:
        [card] = self.ask(source, "grade", self.lab, "mutant.py", "--format", "json")["submissions"]
        if card["score"] < card["max_score"]:
            return Fate.CAUGHT if card["score"] else Fate.NOTHING
        if self.is_refuted(source):
            return Fate.WRONG
        return Fate.ALIKE if list(self.results(source)) == original_results else Fate.DIFFERS


def try_solution(bench: Bench, solution: Path, shown: set[Fate]) -> Counter[Fate]:
    source, name = solution.read_text(), f"{solution.parent.name}/{solution.name}"
    results = list(bench.results(source))
    if bench.fate(source, results) is not Fate.ALIKE:
        sys.exit(f"{name} itself loses marks, or fails an oracle")
    fates: Counter[Fate] = Counter()
    for mutant in dict.fromkeys(mutants(source)):
        fate = bench.fate(mutant.source, results)
        fates[fate] += 1
        if fate in shown:
            print(f"{name}:{mutant.change}  [{fate.value}]", flush=True)
    print(f"{name}: " + ", ".join(f"{fates[fate]} {fate.name.lower()}" for fate in Fate), flush=True)
    return fates


def main() -> int:
    oracles = tomllib.loads((HERE / "oracles.toml").read_text())
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jeton", type=Path, help="the binary")
    parser.add_argument("labs", nargs="*", default=list(oracles), help="by default, all of them")
    parser.add_argument("--solutions", default="*.py", help="which files of a lab to mutate, as a glob")
    parser.add_argument("--all", action="store_true", help="also list the harmless mutants, and those that score 0")
    arguments = parser.parse_args()
    shown = set(Fate) - {Fate.CAUGHT} if arguments.all else {Fate.WRONG, Fate.DIFFERS}
    fates: Counter[Fate] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for lab in arguments.labs:
            if lab not in oracles:
                parser.error(f"the labs are {', '.join(oracles)}")
            [file] = (ROOT / "labs").glob(f"??-{lab}.toml")
            bench = Bench(arguments.jeton.resolve(), file, oracles[lab], Path(folder))
            for solution in sorted((ROOT / "tests/labs" / lab).glob(arguments.solutions)):
                fates += try_solution(bench, solution, shown)
    return 1 if fates[Fate.WRONG] else 0


if __name__ == "__main__":
    sys.exit(main())
