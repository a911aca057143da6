// A lab's text, with buttons beside its commands, and in place of the actions that it names.

import { offerButton } from "../common/controls.js";
import { el } from "../common/dom.js";

/** The server has made this HTML, and has kept a lab's own markup as text. @param {string} html */
export const nodesOf = (html) => [...new DOMParser().parseFromString(html, "text/html").body.childNodes];

/** @param {string} command */
export const usesOf = (command) =>
  el(
    "span",
    { class: "uses" },
    el("button", { type: "button", "data-copy": command, "aria-label": `Copy ${command}` }, "Copy"),
    el("button", { type: "button", "data-prompt": command, "aria-label": `Put ${command} on the prompt` }, "To prompt"),
  );

/** For a block whose lines are commands by themselves. @type {(code: Element, commands: string[]) => void} */
function addToEachLine(code, commands) {
  const lines = [el("div")];
  for (const node of [...code.childNodes]) {
    const [first, ...rest] = node instanceof Text ? node.data.split("\n") : [node];
    lines.at(-1)?.append(first);
    lines.push(...rest.map((text) => el("div", {}, text)));
  }
  for (const line of lines) {
    const written = line.textContent?.trim() ?? "";
    if (commands.includes(written)) line.append(usesOf(written));
  }
  code.replaceChildren(...lines);
}

/** @param {import("../types.js").LabText} text */
function render({ html, commands, offers }) {
  const text = el("div", { class: "text" }, ...nodesOf(html));
  for (const code of text.querySelectorAll("code")) {
    const written = code.textContent?.trim() ?? "";
    const offer = Object.hasOwn(offers, written) && offers[written];
    if (offer) (code.closest("pre") ?? code).replaceWith(offerButton(offer));
    else if (code.closest("pre") && !(written.includes("\n") && commands.includes(written))) addToEachLine(code, commands);
    else if (commands.includes(written)) (code.closest("pre") ?? code).after(usesOf(written));
  }
  document.dispatchEvent(new CustomEvent("podlab-text", { detail: text }));
  return text;
}

/** By each one's HTML. @type {WeakMap<Element, Map<string, Element>>} */
const shown = new WeakMap();

/**
 * Leaves the texts that are there already untouched, with their selection and their open explanation.
 * It returns the first that is new.
 * @type {(parent: Element, texts: import("../types.js").LabText[]) => Element | undefined}
 */
export function showTexts(parent, texts) {
  const before = shown.get(parent) ?? new Map();
  const now = new Map(texts.map((text) => [text.html, before.get(text.html) ?? render(text)]));
  for (const [html, element] of before) if (!now.has(html)) element.remove();
  const added = [...now.values()].filter((element) => !element.isConnected);
  parent.append(...added);
  shown.set(parent, now);
  return added[0];
}
