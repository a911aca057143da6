// The lab's files: which one is in the editor, whether it is saved, and whether something else has changed it.

import { el, find, show } from "../common/dom.js";
import { Refusal, ask, post } from "../common/server.js";

const CONFLICT = 409;

/**
 * The file in the editor, as it was on the disk when it was last read or saved. A new one has no version.
 * @type {{name: string, text: string, version: string | null} | null}
 */
let open = null;
/** It is loaded when it is first wanted. @type {typeof import("./editor.js") | null} */
let editor = null;
/** @type {string[]} */
let names = [];
let hasConflict = false;
/** Reading and saving take turns, so that a file's own saving is not taken for somebody else's. */
let turn = Promise.resolve();

/** @param {() => Promise<void>} work */
const inTurn = (work) => (turn = turn.then(work, work));
const plain = (/** @type {string} */ text) => text.replace(/\r\n?/g, "\n");
const isChanged = () => Boolean(open && editor?.text() !== plain(open.text));
const mayDropChanges = () => !isChanged() || confirm(`Drop your changes to ${open?.name}?`);

function showFiles() {
  const [picker, all] = [find("#file", HTMLSelectElement), new Set([...names, ...(open ? [open.name] : [])])];
  show(
    picker,
    [...all].map((name) => el("option", { value: name, "data-key": name }, name)),
  );
  Object.assign(picker, { value: open?.name ?? "", hidden: !open });
  const standing = isChanged() || !open?.version ? "Not saved" : "Saved";
  show(find("#saved"), [open ? standing : "This lab's folder has no files yet."]);
  find("#editor").hidden = find("#save").hidden = !open;
  find("#conflict").hidden = !hasConflict;
}

/** @param {string} name */
async function load(name) {
  const [file, loaded] = await Promise.all([post("files/read", name), import("./editor.js")]);
  [editor, open, hasConflict] = [loaded, { name, text: "", version: null, ...file }, false];
  loaded.edit(name, file?.text ?? "", showFiles);
  showFiles();
}

/** @param {string | null} name */
export const openFile = (name) =>
  inTurn(async () => {
    if (name && mayDropChanges()) await load(name).finally(showFiles);
    showFiles();
  });

export async function newFile() {
  await openFile(prompt("The new file's name", "pod.yaml"));
  editor?.focus();
}

/** Takes in what the terminal has done, unless that would undo what was typed here. */
export const refreshFiles = () =>
  inTurn(async () => {
    names = await (await ask("files")).json();
    const version = open && ((await post("files/read", open.name))?.version ?? null);
    const isStale = open !== null && version !== open.version;
    hasConflict = isStale && isChanged();
    if (isStale && !hasConflict) open = version === null ? null : open;
    const name = open?.name ?? names[0];
    if (name && (!open || (isStale && !hasConflict))) await load(name).catch(() => {});
    showFiles();
  });

/** With `overwrites`, it replaces whatever is on the disk now. @param {boolean} overwrites */
export const save = (overwrites) =>
  inTurn(async () => {
    if (!open || !editor) return;
    const { name } = open;
    const text = open.text.includes("\r\n") ? editor.text().replaceAll("\n", "\r\n") : editor.text();
    const seen = overwrites ? ((await post("files/read", name))?.version ?? null) : open.version;
    try {
      [open, hasConflict] = [{ name, text, version: await post("files/save", { name, text, version: seen }) }, false];
    } catch (error) {
      if (!(error instanceof Refusal && error.status === CONFLICT)) throw error;
      hasConflict = true;
    }
    showFiles();
  });

export const dropChanges = () => inTurn(async () => (open ? load(open.name) : undefined));

addEventListener("beforeunload", (event) => isChanged() && event.preventDefault());
