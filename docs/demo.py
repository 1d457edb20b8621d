"""Records the README's moving picture from a real run.

It needs `pip install pillow pyte` and the DejaVu fonts: python3 docs/demo.py target/release/jeton docs/demo.gif
"""

from __future__ import annotations

import os
import pty
import select
import sys
import tempfile
import termios
import time

import pyte
from PIL import Image, ImageDraw, ImageFont

COLUMNS, ROWS = 120, 35
WIDTH, HEIGHT = 9, 18
FRAME_SECONDS = 0.125
PAPER, INK = "#14161a", "#d9dde3"
FONTS = [ImageFont.truetype(f"DejaVuSansMono{face}.ttf", 15) for face in ("", "-Bold")]
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]

COMMAND = ["play", "raft"]
# What to press, and how many seconds to watch after it.
SCRIPT = [("", 0.5), ("++ ", 9.0), ("k", 9.0)]


def picture(screen: pyte.Screen) -> Image.Image:
    image = Image.new("RGB", (COLUMNS * WIDTH, ROWS * HEIGHT), PAPER)
    pen = ImageDraw.Draw(image)
    for row in range(ROWS):
        for column, cell in screen.buffer[row].items():
            ink = INK if cell.fg == "default" else f"#{cell.fg}"
            paper = PAPER if cell.bg == "default" else f"#{cell.bg}"
            ink, paper = (paper, ink) if cell.reverse else (ink, paper)
            left, top = column * WIDTH, row * HEIGHT
            pen.rectangle((left, top, left + WIDTH - 1, top + HEIGHT - 1), paper)
            if "\u2800" <= cell.data <= "\u28ff":
                for x, y in (dot for bit, dot in enumerate(BRAILLE_DOTS) if ord(cell.data) >> bit & 1):
                    x, y = left + 1 + x * WIDTH // 2, top + 1 + y * HEIGHT // 4
                    pen.rectangle((x, y, x + 1, y + 1), ink)
            elif cell.data != " ":
                pen.text((left, top), cell.data, ink, FONTS[cell.bold])
    return image


def record(jeton: str, data: str) -> list[list[bytes]]:
    """What the terminal receives in each frame. Drawing comes afterwards, since it would slow the run."""
    child, terminal = pty.fork()
    if child == 0:
        termios.tcsetwinsize(sys.stdout, (ROWS, COLUMNS))
        os.execve(jeton, [jeton, *COMMAND], {"JETON_DATA": data, "TERM": "xterm-256color"})
    frames: list[list[bytes]] = []
    for keys, seconds in SCRIPT:
        os.write(terminal, keys.encode())
        for _ in range(round(seconds / FRAME_SECONDS)):
            frames.append([])
            end = time.monotonic() + FRAME_SECONDS
            while select.select([terminal], [], [], max(end - time.monotonic(), 0.004))[0]:
                frames[-1].append(os.read(terminal, 1 << 16))
    os.close(terminal)
    return frames


def main(jeton: str, path: str) -> None:
    screen = pyte.Screen(COLUMNS, ROWS)
    stream, pictures = pyte.ByteStream(screen), []
    with tempfile.TemporaryDirectory() as data:
        for frame in record(jeton, data):
            stream.feed(b"".join(frame))
            pictures.append(picture(screen))
    # With one palette, a frame holds only what has changed.
    palette = pictures[-1].quantize(96, Image.Quantize.FASTOCTREE)
    first, *rest = (one.quantize(palette=palette, dither=Image.Dither.NONE) for one in pictures[3:])
    first.save(path, save_all=True, append_images=rest, duration=1000 * FRAME_SECONDS, loop=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
