// One terminal: xterm.js, and the connection to its shell, which it makes again when that drops.

import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal as Xterm } from "@xterm/xterm";

import { el } from "../common/dom.js";
import { key } from "../common/server.js";

/** @import {TerminalSize, ToPage} from "../types.js" */

const RETRY_MS = 1000;
/** The server takes 64 KiB in a message, and waits for word of what has been shown after 128 KiB. */
const PIECE_BYTES = 16384;
/** Any of these shows that the learner is working in this tab. */
const USES = ["focusin", "keydown", "paste", "pointerdown", "wheel"];
/** There the clipboard's keys are with Command, and Ctrl-V is the program's. */
const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
const dark = matchMedia("(prefers-color-scheme: dark)");

const theme = () =>
  dark.matches
    ? { background: "#1c222b", foreground: "#e6ebf2", cursor: "#e6ebf2", cursorAccent: "#1c222b", selectionBackground: "#86b0ff55" }
    : { background: "#ffffff", foreground: "#18202b", cursor: "#18202b", cursorAccent: "#ffffff", selectionBackground: "#1f58c744" };

export class Terminal {
  element = el("div");
  #xterm = new Xterm({
    // The table of characters' widths is chosen through this.
    allowProposedApi: true,
    fontFamily: 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace',
    fontSize: 14,
    minimumContrastRatio: 4.5,
    scrollback: 5000,
    theme: theme(),
  });
  #fit = new FitAddon();
  #stop = new AbortController();
  #resizes = new ResizeObserver(() => this.#leads && this.#lead());
  /** @type {WebSocket | null} */
  #socket = null;
  /** Of all the tabs that show this terminal, one sets its size and answers its program's questions. */
  #leads = false;

  /**
   * @param {number} number
   * @param {HTMLElement} parent
   * @param {{onEnd: () => void, onRefusal: (failure: import("../types.js").Failure) => void}} listeners
   */
  constructor(number, parent, listeners) {
    this.number = number;
    this.listeners = listeners;
    parent.append(this.element);
    this.#xterm.loadAddon(this.#fit);
    this.#xterm.loadAddon(new Unicode11Addon());
    this.#xterm.unicode.activeVersion = "11";
    this.#xterm.open(this.element);
    this.#xterm.attachCustomKeyEventHandler((/** @type {KeyboardEvent} */ event) => !this.#takesKey(event));
    this.#xterm.onData((/** @type {string} */ text) => this.#leads && this.type(text));
    this.#resizes.observe(this.element);
    for (const use of USES) this.element.addEventListener(use, () => this.#leads || this.#lead(), { capture: true });
    dark.addEventListener("change", () => (this.#xterm.options.theme = theme()), { signal: this.#stop.signal });
    if (this.element.offsetHeight) this.#fit.fit();
    this.#connect();
  }

  get #isFullScreen() {
    return this.#xterm.buffer.active.type === "alternate";
  }

  /** Whether a key is the page's or the browser's, and not the program's. @param {KeyboardEvent} event */
  #takesKey(event) {
    // By its code, as xterm.js reads it, so that Caps Lock and a layout in another script change nothing.
    const letter = event.ctrlKey && !event.getModifierState("AltGraph") ? String.fromCharCode(event.keyCode) : "";
    if (letter === "C" && this.#xterm.hasSelection()) {
      if (event.type === "keyup") this.#xterm.clearSelection();
      return true;
    }
    if (letter === "V" && event.altKey && event.key.toUpperCase() === "V") {
      if (event.type === "keydown") this.type("\x16");
      event.preventDefault();
      return true;
    }
    // An editor may save on it. A shell would search, or freeze if it is one inside a container.
    if (letter === "S" && !event.altKey && !this.#isFullScreen) {
      event.preventDefault();
      return true;
    }
    return event.key === "F2" || (letter === "V" && !event.altKey && !IS_APPLE);
  }

  #connect() {
    const { rows, cols } = this.#xterm;
    const address = new URL(`v1/terminal?number=${this.number}&rows=${rows}&columns=${cols}`, location.href);
    address.protocol = location.protocol.replace("http", "ws");
    const socket = Object.assign(new WebSocket(address, ["podlab", key()]), { binaryType: "arraybuffer" });
    let untold = 0;
    this.#socket = socket;
    socket.addEventListener("open", () => this.element.offsetHeight && document.hasFocus() && this.#lead());
    socket.addEventListener("close", () => setTimeout(() => this.#stop.signal.aborted || this.#connect(), RETRY_MS));
    socket.addEventListener("message", ({ data }) => {
      if (typeof data === "string") return this.#hear(JSON.parse(data));
      this.#xterm.write(new Uint8Array(data), () => {
        untold += data.byteLength;
        if (untold < PIECE_BYTES || socket !== this.#socket) return;
        this.#send(JSON.stringify({ shown: untold }));
        untold = 0;
      });
    });
  }

  /** @param {ToPage} news */
  #hear(news) {
    // The sequence that resets a terminal, since it has to wait its turn behind what is still to be shown.
    if (news === "replay") this.#xterm.write("\x1bc");
    else if (news === "ended") this.#end();
    else if (news === "busy") this.#closeIfConfirmed();
    else if ("size" in news) this.#follow(news.size);
    else this.listeners.onRefusal(news.refused);
  }

  /** @param {TerminalSize} size */
  #follow({ rows, columns, leader }) {
    // Output that is still to be shown was written for the size before.
    this.#xterm.write("", () => this.#stop.signal.aborted || this.#xterm.resize(columns, rows));
    if (leader === "nobody") return this.#lead();
    this.#leads = leader === "you";
    this.element.classList.toggle("following", !this.#leads);
  }

  /** @param {string | Uint8Array} message */
  #send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(message);
  }

  /** Asks for the size that fits this tab. A terminal that is behind another keeps its size. */
  #lead() {
    this.#leads = true;
    this.element.classList.remove("following");
    const { rows, cols } = (this.element.offsetHeight && this.#fit.proposeDimensions()) || this.#xterm;
    this.#send(JSON.stringify({ size: [rows, cols] }));
  }

  #closeIfConfirmed() {
    const question = `A program is running in terminal ${this.number}. End it, and close the terminal?`;
    if (confirm(question)) this.#send(JSON.stringify("hangUp"));
  }

  #end() {
    this.#stop.abort();
    this.#resizes.disconnect();
    this.#xterm.dispose();
    this.element.remove();
    this.listeners.onEnd();
  }

  /** @param {string} text */
  type(text) {
    if (!this.#leads) this.#lead();
    const bytes = new TextEncoder().encode(text);
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) this.#send(bytes.subarray(at, at + PIECE_BYTES));
  }

  /** @param {string} command */
  putOnPrompt(command) {
    const modes = { isFullScreen: this.#isFullScreen, hasBracketedPaste: this.#xterm.modes.bracketedPasteMode };
    this.#send(JSON.stringify({ onPrompt: { command, modes } }));
    this.focus();
  }

  close() {
    this.#send(JSON.stringify("close"));
  }

  focus() {
    this.#xterm.focus();
  }
}
