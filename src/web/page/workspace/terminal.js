// One terminal: xterm.js, and the connection to its shell, which it makes again when that drops.

import { FitAddon } from "@xterm/addon-fit";
import { Terminal as Xterm } from "@xterm/xterm";

import { el } from "../common/dom.js";
import { key } from "../common/server.js";

const RETRY_MS = 1000;
/** The server takes 64 KiB in a message, and waits for word of what has been shown after 128 KiB. */
const PIECE_BYTES = 16384;
const dark = matchMedia("(prefers-color-scheme: dark)");

const theme = () =>
  dark.matches
    ? { background: "#1c222b", foreground: "#e6ebf2", cursor: "#e6ebf2", selectionBackground: "#86b0ff55" }
    : { background: "#ffffff", foreground: "#18202b", cursor: "#18202b", selectionBackground: "#1f58c744" };

export class Terminal {
  element = el("div");
  #xterm = new Xterm({
    fontFamily: 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace',
    fontSize: 14,
    minimumContrastRatio: 4.5,
    scrollback: 5000,
    theme: theme(),
  });
  #fit = new FitAddon();
  #stop = new AbortController();
  #resizes = new ResizeObserver(() => this.#resize());
  /** @type {WebSocket | null} */
  #socket = null;
  /** Old output may hold questions for the terminal, whose answers would land on the prompt. */
  #replays = 0;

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
    this.#xterm.open(this.element);
    this.#xterm.attachCustomKeyEventHandler((/** @type {KeyboardEvent} */ event) => !this.#isThePages(event));
    this.#xterm.onData((/** @type {string} */ text) => !this.#replays && !document.hidden && this.type(text));
    this.#resizes.observe(this.element);
    // Of two tabs, the one that is typed in sets the size.
    this.element.addEventListener("focusin", () => this.#resize());
    dark.addEventListener("change", () => (this.#xterm.options.theme = theme()), { signal: this.#stop.signal });
    this.#resize();
    this.#connect();
  }

  /** F2 leaves the terminal, and Ctrl-C copies where something is selected. @param {KeyboardEvent} event */
  #isThePages(event) {
    const isCopy = event.ctrlKey && event.key === "c" && this.#xterm.hasSelection();
    if (isCopy && event.type === "keyup") this.#xterm.clearSelection();
    return event.key === "F2" || isCopy;
  }

  #connect() {
    const { rows, cols } = this.#xterm;
    const address = new URL(`v1/terminal?number=${this.number}&rows=${rows}&columns=${cols}`, location.href);
    address.protocol = location.protocol.replace("http", "ws");
    const socket = Object.assign(new WebSocket(address, ["podlab", key()]), { binaryType: "arraybuffer" });
    let [isReplay, untold] = [false, 0];
    this.#socket = socket;
    socket.addEventListener("open", () => this.#resize());
    socket.addEventListener("close", () => setTimeout(() => this.#stop.signal.aborted || this.#connect(), RETRY_MS));
    socket.addEventListener("message", ({ data }) => {
      if (typeof data === "string") {
        const news = JSON.parse(data);
        isReplay = news === "replay";
        if (news.refused) this.listeners.onRefusal(news.refused);
        if (news === "ended") this.#end();
        return;
      }
      const old = Number(isReplay);
      // The sequence that resets a terminal, since it has to wait its turn behind what is still to be shown.
      if (isReplay) this.#xterm.write("\x1bc");
      [isReplay, this.#replays] = [false, this.#replays + old];
      this.#xterm.write(new Uint8Array(data), () => {
        [this.#replays, untold] = [this.#replays - old, untold + data.byteLength];
        if (untold < PIECE_BYTES || socket !== this.#socket) return;
        this.#send(JSON.stringify({ shown: untold }));
        untold = 0;
      });
    });
  }

  /** @param {string | Uint8Array} message */
  #send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(message);
  }

  #resize() {
    if (!this.element.offsetHeight) return;
    this.#fit.fit();
    this.#send(JSON.stringify({ size: [this.#xterm.rows, this.#xterm.cols] }));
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
    const bytes = new TextEncoder().encode(text);
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) this.#send(bytes.subarray(at, at + PIECE_BYTES));
  }

  /** @param {string} command */
  putOnPrompt(command) {
    const isFullScreen = this.#xterm.buffer.active.type === "alternate";
    const modes = { isFullScreen, hasBracketedPaste: this.#xterm.modes.bracketedPasteMode };
    this.#send(JSON.stringify({ onPrompt: { command, modes } }));
    this.focus();
  }

  hangUp() {
    this.#send(JSON.stringify("hangUp"));
  }

  focus() {
    this.#xterm.focus();
  }
}
