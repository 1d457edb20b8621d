/* global Grid */

/** @typedef {{keys: [string, string][], choices: [string, string][], takes_text: boolean}} Controls */
/** @typedef {{progress: string, lesson: string | null}} Trail */
/** @typedef {{size?: number[], cursor?: number[] | null, controls?: Controls, trail?: Trail, end?: string}} News */

/** The server speaks at least every 15 s. */
const SILENCE_MS = 35000;
/** The wait grows, or tabs from a class that is over would use up the tries of their address. */
const MOST_RETRY_MS = 60000;
const KEY_NAMES = new Map(Object.entries({
  Enter: "enter", Escape: "esc", Tab: "tab", Backspace: "backspace", Delete: "delete", Home: "home", End: "end", " ": "space",
  ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", PageUp: "pgup", PageDown: "pgdn", F2: "f2", F3: "f3",
}));
/** A phone shows few buttons at a time. */
const FIRST_KEYS = ["n", "enter", "y", "f2", "←→", "f", "↑↓", "esc", "c"];
/** With Ctrl these edit a line. The browser keeps every other chord. */
const EDITING_LETTERS = "abefhkuy";

const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const entry = /** @type {HTMLInputElement} */ (element("entry"));
const grid = new Grid(/** @type {HTMLCanvasElement} */ (element("cells")));

/** A browser that refuses storage throws, and then this tab alone remembers. */
const store = (() => {
  try {
    return localStorage;
  } catch {
    return /** @type {Record<string, string>} */ ({});
  }
})();
store.jetonToken ??= JSON.stringify([...crypto.getRandomValues(new Uint32Array(4))]);

/** @type {WebSocket | undefined} */
let socket;
/** @type {string | null} */
let lesson = null;
let [heard, retryMs, hasEnded] = [Date.now(), 0, false];

/** @param {object} message */
function say(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/** @param {string} text */
function showStatus(text) {
  element("status").textContent = text;
  element("status").hidden = !text;
}

const fit = () => grid.fit(element("screen").getBoundingClientRect());
const sendTrail = (/** @type {string | null} */ lesson) => say({ trail: { progress: store.jetonProgress ?? "", lesson } });

function connect() {
  socket?.close();
  const own = (socket = new WebSocket(location.href.replace(/^http/, "ws").split("#")[0]));
  heard = Date.now();
  own.onopen = () => {
    const linked = new URLSearchParams(`name=${location.pathname.match(/\+([^/]*)\/*$/)?.[1] ?? ""}`).get("name");
    grid.moveCursor(null);
    say({ name: store.jetonName ?? linked, token: JSON.parse(store.jetonToken), size: fit() });
    sendTrail(lesson);
  };
  own.onmessage = ({ data }) => own === socket && receive(JSON.parse(data));
  own.onclose = () => {
    if (own !== socket || hasEnded) return;
    showStatus("The connection is lost. Rejoining…");
    retryMs = Math.min(1.5 * retryMs + 250, MOST_RETRY_MS);
    setTimeout(() => own === socket && connect(), retryMs * (0.5 + Math.random() / 2));
  };
}

/** @param {[News, ...Run[]]} frame */
function receive([news, ...runs]) {
  [heard, retryMs, hasEnded] = [Date.now(), 0, Boolean(news.end)];
  showStatus(news.end ? `${news.end} Reload the page to join again.` : "");
  if (news.end) return socket?.close();
  if (!runs.length && !Object.keys(news).length) return say({});
  if (news.size) grid.clear(news.size);
  if (news.cursor !== undefined) grid.moveCursor(news.cursor);
  if (news.controls) showControls(news.controls);
  if (news.trail) [store.jetonProgress, lesson] = [news.trail.progress, news.trail.lesson];
  runs.forEach((run) => grid.write(run));
  element("text").textContent = grid.text();
  requestAnimationFrame(() => grid.paint());
}

/**
 * @param {string} label
 * @param {() => void} press
 * @returns {HTMLElement}
 */
function button(label, press) {
  const made = Object.assign(document.createElement("button"), { textContent: label, onclick: press });
  // It takes no focus, so Enter and the space bar stay the screen's.
  made.onmousedown = (event) => event.preventDefault();
  return made;
}

/** @param {Controls} controls */
function showControls({ keys, choices, takes_text }) {
  // Closing the tab quits, and a line is entered by its own button.
  const needless = ["q", takes_text && "enter"];
  const rank = (/** @type {string} */ label) => (FIRST_KEYS.includes(label) ? FIRST_KEYS.indexOf(label) : FIRST_KEYS.length);
  const useful = keys.filter(([label]) => !needless.includes(label)).sort(([one], [other]) => rank(one) - rank(other));
  const buttons = useful.flatMap(([label, does]) => {
    const names = label === "any key" ? ["esc"] : (label.match(/[←→↑↓]|[^\s←→↑↓]+/g) ?? []);
    const isPlain = (/** @type {string} */ name) => names.length === 1 && !"←→↑↓".includes(name);
    return names.map((name) => button(isPlain(name) ? does : `${name} ${does}`, () => say({ key: name })));
  });
  element("keys").replaceChildren(...buttons, button("your name", rename));
  element("keys").scrollTop = 0;
  element("choices").replaceChildren(...choices.map(([label, text]) => button(`${label}. ${text}`, () => say({ line: label }))));
  element("line").hidden = !takes_text || choices.length > 0;
}

function rename() {
  const name = prompt("Your name, for the presenter:", store.jetonName ?? "");
  if (name === null) return;
  store.jetonName = name;
  connect();
}

element("line").onsubmit = (event) => {
  event.preventDefault();
  say({ line: entry.value });
  entry.value = "";
  entry.blur();
};

addEventListener("keydown", (event) => {
  const name = KEY_NAMES.get(event.key) ?? ([...event.key].length === 1 ? event.key : "");
  // AltGr comes as Ctrl and Alt, and only chooses the character.
  const isChord = event.ctrlKey && !event.altKey;
  if (event.target !== document.body || event.metaKey || !name || (isChord && !EDITING_LETTERS.includes(name))) return;
  if (event.altKey && "←→".includes(name)) return;
  event.preventDefault();
  say({ key: isChord ? `ctrl-${name}` : event.shiftKey && name === "tab" ? "shift-tab" : name });
});

let [scrolled, touchY] = [0, 0];

/**
 * A wheel or a finger moves by pixels, and the screen by rows.
 * @param {number} pixels
 * @param {{clientX: number, clientY: number}} point
 */
function scrollRows(pixels, point) {
  scrolled += pixels;
  if (Math.abs(scrolled) < grid.height / devicePixelRatio) return;
  say({ mouse: [scrolled < 0 ? "scroll-up" : "scroll-down", ...grid.cellAt(point)] });
  scrolled = 0;
}

element("screen").onclick = (event) => say({ mouse: ["click", ...grid.cellAt(event)] });
element("screen").onwheel = (event) => event.ctrlKey || scrollRows(event.deltaY * (event.deltaMode ? 20 : 1), event);
element("screen").addEventListener("touchstart", ({ touches }) => (touchY = touches[0].clientY));
element("screen").addEventListener("touchmove", ({ touches: [touch] }) => {
  scrollRows(touchY - touch.clientY, touch);
  touchY = touch.clientY;
});

/** A tab that has slept may hold a socket that is dead, and does not know it. */
function checkConnection() {
  if (socket?.readyState !== WebSocket.CLOSED && !hasEnded && Date.now() - heard > SILENCE_MS) connect();
}

new ResizeObserver(() => say({ size: fit() })).observe(element("screen"));
matchMedia("(prefers-color-scheme: light)").onchange = () => say({ size: fit() });
addEventListener("storage", ({ key }) => key === "jetonProgress" && sendTrail(null));
addEventListener("online", () => hasEnded || connect());
document.addEventListener("visibilitychange", () => (retryMs && !document.hidden ? connect() : checkConnection()));
setInterval(checkConnection, SILENCE_MS / 7);
connect();
