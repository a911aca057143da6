// The pane above the terminals. It shows one tool at a time, and keeps that up to date.

import { el, find, show } from "../common/dom.js";
import { reason } from "../common/server.js";
import { refreshChanges, refreshUsage, refreshWhy } from "./evidence.js";
import { refreshFiles } from "./files.js";

/** @import {Screen} from "../types.js" */

/** By the id of its element. @type {Record<string, {label: string, pauseMs: number, refresh: () => Promise<void>, isOffered: (state: Screen) => boolean}>} */
const TOOLS = {
  files: { label: "Files", pauseMs: 1000, refresh: refreshFiles, isOffered: ({ lab }) => Boolean(lab?.folder) },
  why: { label: "Why", pauseMs: 5000, refresh: refreshWhy, isOffered: ({ allowed }) => allowed.includes("why") },
  changes: { label: "Changes", pauseMs: 3000, refresh: refreshChanges, isOffered: ({ allowed }) => allowed.includes("diff") },
  usage: { label: "Usage", pauseMs: 2000, refresh: refreshUsage, isOffered: ({ allowed }) => allowed.includes("top") },
};

let chosen = "";
/** The tools whose loop is running. */
const kept = new Set();

/** @param {string} id */
async function keepFresh(id) {
  const { refresh, pauseMs } = TOOLS[id];
  const element = find(`#${id}`);
  const say = (/** @type {string} */ text) =>
    show(id === "files" ? find("#saved") : element, [el("span", { class: "unknown" }, text)]);
  kept.add(id);
  say("Looking…");
  while (element.checkVisibility()) {
    if (!document.hidden) await refresh().catch((error) => say(reason(error)));
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
  kept.delete(id);
}

/** @param {string} id */
export const toggleTool = (id) => (chosen = chosen === id ? "" : id);

/** @param {string} id */
export const openTool = (id) => (chosen = id);

/** @param {Screen} state */
export function showTools(state) {
  const offered = Object.entries(TOOLS).filter(([, { isOffered }]) => isOffered(state));
  const open = offered.some(([id]) => id === chosen) ? chosen : "";
  show(
    find("#tools"),
    offered.map(([id, { label }]) =>
      el("button", { type: "button", "data-key": id, "data-tool": id, "aria-pressed": String(id === open) }, label),
    ),
  );
  find("#tool").hidden = !open;
  for (const id of Object.keys(TOOLS)) find(`#${id}`).hidden = id !== open;
  if (open && !kept.has(open)) keepFresh(open);
}
