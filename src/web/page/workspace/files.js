// The lab's files: which one is in the editor, whether it is saved, and whether something else has changed it.

import { el, find, show } from "../common/dom.js";
import { Refusal, ask, post } from "../common/server.js";
import { draftOf, drafted, dropDraft, keepDraft } from "./drafts.js";

const CONFLICT = 409;
const GONE = 410;

/** A file as it is on the disk, or `null` if it is not there. @typedef {{text: string, version: string} | null} OnDisk */

/** The lab whose files are shown, and the one that the page has turned to. They differ until the change has its turn. */
let lab = "";
let wantedLab = "";
/**
 * The file in the editor. `base` is its text on the disk when it was last read or saved.
 * @type {{name: string, base: string, exists: boolean} | null}
 */
let open = null;
/** It is loaded when it is first wanted. @type {typeof import("./editor.js") | null} */
let editor = null;
/** `null` until the lab's folder has been read. @type {string[] | null} */
let names = null;
/** The name of the file that was last open, by lab. @type {Map<string, string>} */
const lastOpen = new Map();
let hasConflict = false;
/** Reading and saving take turns, so that a file's own saving is not taken for somebody else's. */
let turn = Promise.resolve();

/** @param {() => Promise<void>} work */
const inTurn = (work) => (turn = turn.then(work, work).finally(showFiles));
const plain = (/** @type {string} */ text) => text.replace(/\r\n?/g, "\n");
const isChanged = () => Boolean(open && editor?.text() !== plain(open.base));
const inLab = (/** @type {string} */ route) => `${route}?${new URLSearchParams({ lab })}`;
/** @type {(name: string) => Promise<OnDisk>} */
const read = (name) => post(inLab("files/read"), name);

function showFiles() {
  const picker = find("#file", HTMLSelectElement);
  const unsaved = drafted(lab);
  const all = new Set([...(names ?? []), ...unsaved, ...(open ? [open.name] : [])]);
  const label = (/** @type {string} */ name) => (unsaved.includes(name) ? `${name} (not saved)` : name);
  show(
    picker,
    [...all].map((name) => el("option", { value: name, "data-key": name }, label(name))),
  );
  Object.assign(picker, { value: open?.name ?? "", hidden: !all.size });
  const standing = isChanged() || !open?.exists ? "Not saved" : "Saved";
  const absence = names ? "This lab's folder has no files yet." : "Looking…";
  show(find("#saved"), [open ? standing : !all.size && absence]);
  find("#editor").hidden = find("#save").hidden = !open;
  find("#revert").hidden = !isChanged() || hasConflict;
  find("#conflict").hidden = !hasConflict;
}

function noteChange() {
  if (!open || !editor) return;
  if (isChanged()) keepDraft(lab, open.name, { base: open.base, text: editor.text() });
  else dropDraft(lab, open.name);
  showFiles();
}

/** Takes in what is on the disk, unless that would undo what was typed here. @param {OnDisk} file */
function takeIn(file) {
  if (!open || !editor) return;
  const isOther = file !== null && file.text !== open.base;
  if (isOther && !isChanged()) editor.edit(open.name, file.text, noteChange);
  hasConflict = isOther && plain(file.text) !== editor.text();
  open.exists = file !== null;
  if (!isOther || hasConflict) return;
  open.base = file.text;
  noteChange();
}

/** Opens the file with its unsaved text, if it has any. @param {string} name */
async function load(name) {
  const [file, loaded] = await Promise.all([read(name), import("./editor.js")]);
  const saved = file?.text ?? "";
  const { base, text } = draftOf(lab, name) ?? { base: saved, text: saved };
  editor = loaded;
  open = { name, base, exists: false };
  lastOpen.set(lab, name);
  editor.edit(name, text, noteChange);
  noteChange();
  takeIn(file);
}

/** @param {string} id */
export function turnToLab(id) {
  if (id === wantedLab) return;
  wantedLab = id;
  inTurn(async () => {
    lab = id;
    open = names = null;
    hasConflict = false;
  });
}

/** @param {string | null} name */
export const openFile = (name) => inTurn(async () => (name ? load(name) : undefined));

export async function newFile() {
  await openFile(prompt("The new file's name", "pod.yaml"));
  editor?.focus();
}

async function refresh() {
  /** @type {string[]} */
  const listed = (names = await (await ask(inLab("files"))).json());
  if (open) {
    const file = await read(open.name);
    if (file || !open.exists || isChanged()) return takeIn(file);
    open = null;
  }
  const all = [...drafted(lab), ...listed];
  const name = all.find((it) => it === lastOpen.get(lab)) ?? all[0];
  if (name) await load(name).catch(() => {});
}

export const refreshFiles = () =>
  inTurn(refresh).catch((error) => {
    // The page is about to hear of the next lab.
    if (!(error instanceof Refusal && error.status === GONE)) throw error;
  });

/** With `overwrites`, it replaces whatever is on the disk now. @param {boolean} overwrites */
export const save = (overwrites) =>
  inTurn(async () => {
    if (!open || !editor) return;
    const file = await read(open.name);
    takeIn(file);
    if (hasConflict && !overwrites) return;
    const { name, base } = open;
    const text = base.includes("\r\n") ? editor.text().replaceAll("\n", "\r\n") : editor.text();
    try {
      await post(inLab("files/save"), { name, text, version: file?.version ?? null });
      open = { name, base: text, exists: true };
      hasConflict = false;
      noteChange();
    } catch (error) {
      if (!(error instanceof Refusal && error.status === CONFLICT)) throw error;
      hasConflict = true;
    }
  });

export const dropChanges = () =>
  inTurn(async () => {
    if (!open || !editor) return;
    const file = await read(open.name);
    open = { name: open.name, base: file?.text ?? "", exists: file !== null };
    hasConflict = false;
    editor.edit(open.name, open.base, noteChange);
    noteChange();
  });
