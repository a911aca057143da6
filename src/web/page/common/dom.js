// Builds the page from text nodes only, so that whatever a learner sends stays text.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Child} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {Element} [Kind=HTMLElement]
 * @param {string} selector
 * @param {new () => Kind} [kind]
 */
export function find(selector, kind) {
  const element = document.querySelector(selector);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page has no ${selector}`);
  return /** @type {Kind} */ (element);
}

/**
 * Makes `parent` hold `children` by changing only what differs. So focus, a selection, and a click that is under way
 * all survive an update. An element with a `data-key` is moved, and never reused for another key.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function show(parent, children) {
  const focused = document.activeElement;
  const panel = focused && parent.contains(focused) && focused.closest("section, dialog");
  arrange(parent, children);
  if (!(focused instanceof HTMLElement) || focused === document.activeElement) return;
  if (focused.isConnected) focused.focus({ preventScroll: true });
  // The panel, and not the control that has taken its place, which a key that is on its way would press.
  else if (panel instanceof HTMLElement) Object.assign(panel, { tabIndex: -1 }).focus({ preventScroll: true });
}

/** @type {(parent: Element, children: Child[]) => void} */
function arrange(parent, children) {
  const keyOf = (/** @type {Node} */ node) => (node instanceof HTMLElement ? node.dataset.key : undefined);
  const keyed = new Map([...parent.children].map((child) => [keyOf(child), child]));
  const wanted = children.flatMap((child) => (child ? [typeof child === "string" ? new Text(child) : child] : []));
  const keys = new Set(wanted.map(keyOf));
  for (const [key, child] of keyed) if (key !== undefined && !keys.has(key)) child.remove();
  let here = parent.firstChild;
  for (const fresh of wanted) {
    const old = keyOf(fresh) === undefined ? here : keyed.get(keyOf(fresh));
    const node = old && old.nodeName === fresh.nodeName && keyOf(old) === keyOf(fresh) ? patched(old, fresh) : fresh;
    if (node === here) here = here.nextSibling;
    else parent.insertBefore(node, here);
  }
  while (here) {
    const next = here.nextSibling;
    here.remove();
    here = next;
  }
}

/** @type {(old: Node, fresh: Node) => Node} */
function patched(old, fresh) {
  if (old === fresh || old.isEqualNode(fresh)) return old;
  if (!(old instanceof Element && fresh instanceof Element)) return Object.assign(old, { nodeValue: fresh.nodeValue });
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  arrange(old, [...fresh.childNodes]);
  return old;
}

/** @type {(part: number, whole: number) => HTMLProgressElement} */
export const bar = (part, whole) => el("progress", { value: part, max: Math.max(whole, 1), "aria-hidden": "true" });

/** The entry of a list that has none. @param {string} text */
export const empty = (text) => el("li", { class: "empty" }, text);

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A lab's words mark code with backticks. @param {string} text */
export const words = (text) => text.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));

/** "4:07", or "1:04:07". @param {number} seconds */
export function clock(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (/** @type {number} */ number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}

/** The marks of the verdicts. @type {Record<string, string>} */
const MARKS = { pass: "✓ ", fail: "✗ ", unknown: "? ", pending: "… " };

/**
 * A check with its evidence. A verdict of `null` is on its way.
 * @param {{verdict: string | null, role: string, says: string, expected: string, observed: string}} check
 */
export function checkEntry({ verdict, role, says, expected, observed }) {
  // What an outcome expects is often the answer to its step's question.
  const facts = [
    ...(["task", "guard"].includes(role) && verdict !== "pass" ? [["expected", expected]] : []),
    ["observed", observed],
  ];
  return el(
    "li",
    {},
    el("b", { class: verdict ?? "", role: "img", "aria-label": verdict ?? "pending" }, MARKS[verdict ?? "pending"]),
    ...words(says),
    el("dl", {}, ...facts.flatMap(([name, text]) => [el("dt", {}, name), el("dd", {}, text)])),
  );
}
