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
  const keyOf = (/** @type {Node} */ node) => (node instanceof HTMLElement ? node.dataset.key : undefined);
  const keyed = new Map([...parent.children].map((child) => [keyOf(child), child]));
  const wanted = children.flatMap((child) => (child ? [typeof child === "string" ? new Text(child) : child] : []));
  const keys = new Set(wanted.map(keyOf));
  for (const [key, child] of keyed) if (key !== undefined && !keys.has(key)) child.remove();
  const focused = document.activeElement;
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
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/** @type {(old: Node, fresh: Node) => Node} */
function patched(old, fresh) {
  if (old === fresh || old.isEqualNode(fresh)) return old;
  if (!(old instanceof Element && fresh instanceof Element)) return Object.assign(old, { nodeValue: fresh.nodeValue });
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  show(old, [...fresh.childNodes]);
  return old;
}

/**
 * A button that sends `order` to the server, after asking `question` if there is one.
 * @type {(label: string, description: string, order: object, question?: string) => HTMLButtonElement}
 */
export const orderButton = (label, description, order, question = "") =>
  el(
    "button",
    { type: "button", "aria-label": description, "data-order": JSON.stringify(order), "data-question": question },
    label,
  );

/** @type {(part: number, whole: number) => HTMLProgressElement} */
export const bar = (part, whole) => el("progress", { value: part, max: Math.max(whole, 1), "aria-hidden": "true" });

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A lab's words mark code with backticks. @param {string} text */
export const words = (text) => text.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));
