"""Builds this system's wheel and archive into target/packages, and tries the wheel as a student would.

It needs `pip install -r release/requirements.txt`. Any arguments go to maturin, in place of `--profile dist`.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ROOT / "target" / "packages"
IS_WINDOWS = sys.platform == "win32"
BINARY = "jeton.exe" if IS_WINDOWS else "jeton"


def build_wheel(flags: list[str]) -> Path:
    shutil.rmtree(PACKAGES, ignore_errors=True)
    # Zig links against glibc 2.17, and maturin refuses a binary that needs a later one.
    old_glibc = ["--zig", "--compatibility", "manylinux2014"] if sys.platform == "linux" else []
    maturin = [sys.executable, "-m", "maturin", "build", "--locked", "--out", str(PACKAGES)]
    subprocess.run([*maturin, *old_glibc, *flags], cwd=ROOT, check=True)
    (wheel,) = PACKAGES.glob("*.whl")
    return wheel


def build_archive(wheel: Path) -> None:
    _, version, *_, platform = wheel.stem.split("-")
    name = f"jeton-{version}-{platform.split('.')[0]}"
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(wheel) as contents:
        folder = Path(scratch, name)
        shutil.copytree(ROOT / "docs", folder / "docs")
        shutil.copy(ROOT / "LICENSE", folder)
        (folder / BINARY).write_bytes(contents.read(f"jeton-{version}.data/scripts/{BINARY}"))
        (folder / BINARY).chmod(0o755)
        shutil.make_archive(str(PACKAGES / name), "zip" if IS_WINDOWS else "gztar", scratch, name)


def try_wheel(wheel: Path) -> None:
    """In a fresh environment outside the checkout, with nothing else on the path."""
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(scratch, with_pip=True, symlinks=not IS_WINDOWS)
        scripts = Path(scratch, "Scripts" if IS_WINDOWS else "bin")
        environment = {"PATH": str(scripts), "JETON_DATA": scratch, "SYSTEMROOT": os.environ.get("SYSTEMROOT", "")}

        def run(program: str, *arguments: str) -> bytes:
            return subprocess.check_output([str(scripts / program), *arguments], cwd=scratch, env=environment)

        run("python", "-m", "pip", "install", "--no-index", str(wheel))
        # Two entries among three processes, at 2(n-1) messages each.
        assert json.loads(run(BINARY, "run", "ricart-agrawala-race", "--json"))["messages"]["sent"] == 8
        assert json.loads(run(BINARY, "check", "lamport-without-fifo", "--json"))["verdict"] == "violated"
        shutil.copy(ROOT / "tests/labs/central/reference.py", Path(scratch, "solution.py"))
        print(run(BINARY, "grade", "central", "solution.py", "--fail-under", "100").decode("ascii", "ignore"))


if __name__ == "__main__":
    built = build_wheel(sys.argv[1:] or ["--profile", "dist"])
    build_archive(built)
    try_wheel(built)
