/* exported Grid */
"use strict";

/** @typedef {{symbol: string, foreground: number, background: number, flags: number}} Cell */
/** @typedef {[number, number, number, number, number, ...string[]]} Run */

const [BOLD, DIM, REVERSED, UNDERLINED] = [1, 2, 4, 8];
const FONTS = 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", "Roboto Mono", monospace';

/** Each line character's arms, as up, right, down and left: 1 is light, 2 heavy and 3 double. */
const ARMS = new Map(
  ("─0101 │1010 ┌0110 ┐0011 └1100 ┘1001 ├1110 ┤1011 ┬0111 ┴1101 ┼1111 ╭0110 ╮0011 ╰1100 ╯1001 ━0202 ┃2020 ┏0220 ┓0022 " +
    "┗2200 ┛2002 ┣2220 ┫2022 ┳0222 ┻2202 ╋2222 ┠2120 ┨2021 ┯0212 ┷1202 ┿1212 ╂2121 ═0303 ║3030 ╔0330 ╗0033 ╚3300 ╝3003 " +
    "╌0101 ┄0101 ╎1010 ┆1010 ┊1010")
    .split(" ")
    .map((entry) => [entry[0], [...entry.slice(1)].map(Number)]),
);
/** The part of its cell that a block fills, as left, right and opacity. */
const BLOCKS = new Map([
  ["█", [0, 1, 1]], ["▒", [0, 1, 0.45]], ["░", [0, 1, 0.2]],
  ["▌", [0, 0.5, 1]], ["▐", [0.5, 1, 1]], ["▏", [0, 0.15, 1]], ["▕", [0.85, 1, 1]],
]);
/** The column and the row of each bit of a braille character. */
const DOTS = [[0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [1, 2], [0, 3], [1, 3]];

/**
 * One of a terminal's colours from 16 to 255.
 * @param {number} index
 * @returns {string}
 */
function colour(index) {
  const level = (/** @type {number} */ step) => (step ? 55 + 40 * step : 0);
  const parts = [36, 6, 1].map((unit) => (index < 232 ? level(Math.floor((index - 16) / unit) % 6) : 10 * index - 2312));
  return `rgb(${parts.join()})`;
}

/** The cells on a canvas. It draws lines and braille itself, so that they join up whatever the font. */
class Grid {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    /** @type {Cell[][]} */
    this.rows = [];
    /** @type {Set<number>} */
    this.stale = new Set();
    /** @type {number[] | null} */
    this.cursor = null;
    // In the device's own pixels, and whole, so that no seam shows between cells.
    this.width = this.height = 1;
  }

  /**
   * Chooses the size of a cell, and returns how many columns and rows fit.
   * @param {DOMRect} room
   * @returns {number[]}
   */
  fit(room) {
    const width = room.width < 600 ? room.width / 48 : Math.min(Math.max(room.width / 132, 8), 14, room.height / 48);
    this.width = Math.max(Math.floor(Math.max(width, 6) * devicePixelRatio), 1);
    this.height = 2 * this.width;
    return [room.width / this.width, room.height / this.height].map((count) => Math.floor(count * devicePixelRatio));
  }

  /** @param {number[]} size */
  clear([columns, rows]) {
    const empty = { symbol: " ", foreground: -1, background: -1, flags: 0 };
    this.rows = Array.from({ length: rows }, () => Array(columns).fill(empty));
    [this.canvas.width, this.canvas.height] = [columns * this.width, rows * this.height];
    this.canvas.style.width = `${this.canvas.width / devicePixelRatio}px`;
    this.stale = new Set(this.rows.keys());
  }

  /** @param {Run} run */
  write([x, y, foreground, background, flags, ...symbols]) {
    symbols.forEach((symbol, place) => (this.rows[y][x + place] = { symbol, foreground, background, flags }));
    this.stale.add(y);
  }

  /** @param {number[] | null} cursor */
  moveCursor(cursor) {
    [this.cursor, cursor].forEach((place) => place && this.stale.add(place[1]));
    this.cursor = cursor;
  }

  /**
   * @param {{clientX: number, clientY: number}} point
   * @returns {number[]}
   */
  cellAt({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const place = [(clientX - left) / this.width, (clientY - top) / this.height];
    return place.map((count) => Math.max(Math.floor(count * devicePixelRatio), 0));
  }

  /** @returns {string} */
  text() {
    return this.rows.map((row) => row.map((cell) => cell.symbol).join("")).join("\n");
  }

  paint() {
    const { color, backgroundColor } = getComputedStyle(document.body);
    for (const y of this.stale) {
      const colours = (this.rows[y] ?? []).map(({ foreground, background, flags }) => {
        const pair = [foreground < 0 ? color : colour(foreground), background < 0 ? backgroundColor : colour(background)];
        return flags & REVERSED ? pair.reverse() : pair;
      });
      // The whole row's background goes first, since a wide symbol lies over the next cell.
      colours.forEach(([, paper], x) => this.inCell(x, y, paper, () => this.pen.fillRect(0, 0, this.width, this.height)));
      colours.forEach(([ink], x) => this.inCell(x, y, ink, () => this.paintCell(this.rows[y][x], this.rows[y][x + 1])));
      if (this.cursor?.[1] === y) {
        this.inCell(this.cursor[0], y, color, () => this.pen.fillRect(0, 0, this.width / 4, this.height));
      }
    }
    this.stale.clear();
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {string} ink
   * @param {() => void} draw
   */
  inCell(x, y, ink, draw) {
    this.pen.setTransform(1, 0, 0, 1, x * this.width, y * this.height);
    this.pen.fillStyle = this.pen.strokeStyle = ink;
    this.pen.globalAlpha = 1;
    draw();
  }

  /**
   * @param {Cell} cell
   * @param {Cell | undefined} next
   */
  paintCell({ symbol, flags }, next) {
    const { pen, width, height } = this;
    const [arms, block, dots] = [ARMS.get(symbol), BLOCKS.get(symbol), symbol.charCodeAt(0) - 0x2800];
    const stroke = Math.max(Math.round(width / 8), 1);
    pen.globalAlpha = (flags & DIM ? 0.6 : 1) * (block?.[2] ?? 1);
    if (arms) {
      this.paintLines(symbol, arms, stroke);
    } else if (block) {
      pen.fillRect(block[0] * width, 0, (block[1] - block[0]) * width, height);
    } else if (dots >= 0 && dots < 256) {
      const corner = (/** @type {number} */ place) => Math.round(((place + 0.5) * width) / 2 - stroke);
      DOTS.forEach(([x, y], bit) => dots & (1 << bit) && pen.fillRect(corner(x), corner(y), 2 * stroke, 2 * stroke));
    } else if (symbol.trim()) {
      const room = next?.symbol === "" ? 2 * width : width;
      pen.font = `${flags & BOLD ? "bold " : ""}${width / 0.61}px ${FONTS}`;
      [pen.textAlign, pen.textBaseline] = ["center", "alphabetic"];
      pen.fillText(symbol, room / 2, height * 0.76, room * 1.1);
    }
    if (flags & UNDERLINED) pen.fillRect(0, height - stroke, width, stroke);
  }

  /**
   * @param {string} symbol
   * @param {number[]} arms
   * @param {number} stroke
   */
  paintLines(symbol, arms, stroke) {
    const { pen, width, height } = this;
    const [x, y] = [width, height].map((side) => Math.floor(side / 2) + (stroke % 2) / 2);
    const ends = [[x, 0], [width, y], [x, height], [0, y]];
    pen.setLineDash("╌┄╎┆┊".includes(symbol) ? [width / 4, width / 4] : []);
    for (const weight of [1, 2, 3]) {
      const [first, ...others] = ends.filter((_, side) => arms[side] === weight);
      if (!first) continue;
      pen.beginPath();
      for (const end of others.length ? others : [[x, y]]) {
        pen.moveTo(first[0], first[1]);
        pen.arcTo(x, y, end[0], end[1], "╭╮╰╯".includes(symbol) ? width / 2 - 1 : 0);
        pen.lineTo(end[0], end[1]);
      }
      pen.lineWidth = stroke * (weight === 1 ? 1 : 3);
      pen.stroke();
      if (weight === 3) {
        [pen.lineWidth, pen.globalCompositeOperation] = [stroke, "destination-out"];
        pen.stroke();
        pen.globalCompositeOperation = "source-over";
      }
    }
  }
}
