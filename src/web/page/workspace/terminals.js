// The terminals' tabs. Every page shows the same terminals, and chooses for itself which one is in front.

import { el, find, show } from "../common/dom.js";
import { inWords } from "../common/server.js";
import { Terminal } from "./terminal.js";

/** What a touch screen's keyboard lacks. */
const TOUCH_KEYS = {
  Esc: "\x1b",
  Tab: "\t",
  "Ctrl-C": "\x03",
  "←": "\x1b[D",
  "↑": "\x1b[A",
  "↓": "\x1b[B",
  "→": "\x1b[C",
};

/** @type {Map<number, Terminal>} */
const terminals = new Map();
/** Those that have ended, until the server's list agrees. Connecting to one would start a new shell. */
const ended = new Set();
let front = Number(sessionStorage.getItem("terminal"));
let hasHadOne = false;

export const terminal = () => terminals.get(front);

function showTabs() {
  if (!terminals.has(front)) front = terminals.keys().next().value ?? 0;
  sessionStorage.setItem("terminal", String(front));
  for (const [number, { element }] of terminals) element.hidden = number !== front;
  const tab = (/** @type {number} */ number) => {
    const state = { "data-key": number, "data-terminal": number, "aria-pressed": String(number === front) };
    return el("button", { type: "button", ...state }, `Terminal ${number}`);
  };
  /** @type {(id: string, label: string, mark: string) => HTMLElement} */
  const button = (id, label, mark) => el("button", { type: "button", id, "data-key": id, "aria-label": label }, mark);
  show(find("#tabs"), [
    ...[...terminals.keys()].sort((a, b) => a - b).map(tab),
    button("new-terminal", "New terminal", terminals.size ? "+" : "New terminal"),
    terminals.size > 1 && button("close-terminal", `Close terminal ${front}`, "×"),
  ]);
}

/** @param {number} number */
function add(number) {
  const onEnd = () => {
    const hadFocus = document.activeElement === document.body;
    terminals.delete(number);
    ended.add(number);
    showTabs();
    if (hadFocus) (terminal() ?? find("#new-terminal", HTMLButtonElement)).focus();
  };
  const onRefusal = (/** @type {import("../types.js").Failure} */ failure) => show(find("#notice"), [inWords(failure)]);
  terminals.set(number, new Terminal(number, find("#terminals"), { onEnd, onRefusal }));
  hasHadOne = true;
}

/** @param {number} number */
export function bringToFront(number) {
  front = number;
  showTabs();
  terminal()?.focus();
}

export function addTerminal() {
  let number = 1;
  while (terminals.has(number)) number += 1;
  add(number);
  bringToFront(number);
}

/** The first starts with the first lab, so that its kubectl is pointed at one. @param {number[]} running */
export function showTerminals(running) {
  for (const number of ended) if (!running.includes(number)) ended.delete(number);
  const isFirst = !hasHadOne;
  for (const number of running) if (!terminals.has(number) && !ended.has(number)) add(number);
  if (!hasHadOne) add(1);
  showTabs();
  if (isFirst) terminal()?.focus();
}

show(
  find("#touch-keys"),
  Object.entries(TOUCH_KEYS).map(([label, text]) =>
    el("button", { type: "button", "data-types": text, "data-repeats": "" }, label),
  ),
);
// A key must not take the focus, or the screen's keyboard would close.
find("#touch-keys").addEventListener("pointerdown", (event) => event.preventDefault());
