// The editor's unsaved text, for each lab and file. The browser keeps it until it is saved or dropped.

import { key } from "../common/server.js";

/**
 * `base` is what the file held when the changes began.
 * @typedef {{base: string, text: string}} Draft
 */

const FORMAT = 1;

/** This tab's own drafts, which another tab cannot write over. @type {Map<string, Draft>} */
const own = new Map();

/** Learners of a class may share a browser, and each has a lasting key. @param {string} lab */
const prefix = (lab) => `draft/${FORMAT}/${document.body.classList.contains("hosted") ? key() : ""}/${lab}/`;

/** The names of the files that have a draft. @param {string} lab */
export function drafted(lab) {
  const items = [...own.keys(), ...Object.keys(localStorage)].filter((item) => item.startsWith(prefix(lab)));
  return items.map((item) => item.slice(prefix(lab).length));
}

/** @type {(lab: string, name: string) => Draft | null} */
export function draftOf(lab, name) {
  const item = prefix(lab) + name;
  return own.get(item) ?? JSON.parse(localStorage.getItem(item) ?? "null");
}

/** @type {(lab: string, name: string, draft: Draft) => void} */
export function keepDraft(lab, name, draft) {
  own.set(prefix(lab) + name, draft);
  try {
    localStorage.setItem(prefix(lab) + name, JSON.stringify(draft));
  } catch {
    // The browser's storage is full. The draft lasts as long as the tab, which asks before it closes.
    localStorage.removeItem(prefix(lab) + name);
  }
}

/** A different draft that another tab has stored since is left. @type {(lab: string, name: string) => void} */
export function dropDraft(lab, name) {
  const item = prefix(lab) + name;
  if (localStorage.getItem(item) === JSON.stringify(own.get(item))) localStorage.removeItem(item);
  own.delete(item);
}

addEventListener("beforeunload", (event) => own.size > 0 && event.preventDefault());
