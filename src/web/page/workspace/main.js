// Keeps the page in step with the tutor, and turns clicks and keys into its commands.

import { attempt, onClick, onSubmit } from "../common/controls.js";
import { find, show } from "../common/dom.js";
import { ask, follow, keepKey } from "../common/server.js";
import { dropChanges, newFile, openFile, save, turnToLab } from "./files.js";
import { showClock, showHeading } from "./heading.js";
import { loadCatalogue, openReport, practice, showCatalogue, showHome } from "./home.js";
import { join } from "./join.js";
import { answer, showLab } from "./lab.js";
import "./panes.js";
import { addTerminal, bringToFront, showTerminals, terminal } from "./terminals.js";
import { openTool, showTools, toggleTool } from "./tools.js";
import { send } from "./tutor.js";

/** @import {Command, Screen} from "../types.js" */

/** @type {Screen | null} */
let state = null;
const view = {
  /** The catalogue is in front of a lab that is running. */
  isBrowsing: false,
  /** What the catalogue was last read for. */
  listed: "",
  clockAhead: 0,
  isConnected: false,
};

function draw() {
  if (!state) return;
  const { lab, drill, exam, isActive } = state;
  const mayBrowse = Boolean(lab && !drill && !exam);
  view.isBrowsing &&= mayBrowse;
  const isAtHome = !lab || view.isBrowsing;
  Object.assign(find("#browse"), { hidden: !mayBrowse, ariaPressed: String(view.isBrowsing) });
  find("#home").hidden = !isAtHome;
  find("#lab").hidden = isAtHome;
  showHeading(state);
  showClock(state, Date.now() - view.clockAhead);
  find("#catalogue").hidden = state.isClosed;
  const listed = isAtHome && !state.isClosed ? JSON.stringify([isActive, lab?.result, state.class?.labsTag]) : "";
  if (listed && listed !== view.listed) loadCatalogue();
  view.listed = listed;
  if (isAtHome) return showHome(state);
  showLab(state, lab);
  turnToLab(lab.id);
  showTools(state);
  showTerminals(state.terminals);
}

/** @param {() => Promise<unknown>} work */
const doing = (work) => attempt(find("#notice"), work);

/** @param {import("../types.js").Activity} activity */
const isTheRunningLab = (activity) =>
  activity instanceof Object && "labs" in activity && [null, state?.lab?.id].includes(activity.labs);

/** The page has a place of its own for some commands' replies. @param {Command} command */
async function request(command) {
  const turnsAway = command instanceof Object && "begin" in command && !isTheRunningLab(command.begin);
  if (turnsAway && state?.beforeLeaving && !confirm(state.beforeLeaving)) return;
  if (command === "labs") view.isBrowsing = true;
  else if (command === "why") openTool("why");
  else if (command === "diff") openTool("changes");
  else if (command === "top") openTool("usage");
  else if (command instanceof Object && "answer" in command) await answer(command.answer);
  else if ((await send(command)) && command instanceof Object && "begin" in command) view.isBrowsing = false;
  draw();
}

async function openBook() {
  // Now, since a browser allows a new tab only during the click, and the first rendering takes some seconds.
  const tab = open();
  if (!tab) return;
  tab.opener = null;
  tab.document.body.append("Rendering the book…");
  if (!(await doing(async () => (tab.location = await (await ask("book")).json())))) tab.close();
}

/** By the id of the button. @type {Record<string, () => unknown>} */
const actions = {
  browse: () => (view.isBrowsing = !view.isBrowsing),
  book: openBook,
  course: () => request({ begin: { labs: null } }),
  report: () => doing(openReport),
  "report-close": () => find("#report-page", HTMLDialogElement).close(),
  "new-terminal": addTerminal,
  "close-terminal": () => terminal()?.close(),
  "new-file": () => doing(newFile),
  save: () => doing(() => save(false)),
  "keep-mine": () => doing(() => save(true)),
  "take-theirs": () => doing(dropChanges),
  revert: () => doing(dropChanges),
};

/** By the name of the button's `data-` attribute. @type {Record<string, (value: string) => unknown>} */
const uses = {
  copy: (command) => navigator.clipboard.writeText(command),
  prompt: (command) => terminal()?.putOnPrompt(command),
  types: (text) => terminal()?.type(text),
  terminal: (number) => bringToFront(Number(number)),
  tool: toggleTool,
  opens: (id) => actions[id](),
};

onClick(request, (button) => {
  actions[button.id]?.();
  for (const [name, value] of Object.entries(button.dataset)) uses[name]?.(value ?? "");
  draw();
});

onSubmit(async ({ id }, fields) => {
  if (id === "answer") await request({ answer: String(fields.get("text")) });
  else if (id in practice) await request({ begin: practice[id](fields) });
});

document.addEventListener("visibilitychange", draw);
find("#search").addEventListener("input", showCatalogue);
find("#file").addEventListener("change", () => doing(() => openFile(find("#file", HTMLSelectElement).value)));

document.addEventListener("keydown", (event) => {
  const within = (/** @type {string} */ selector) => find(selector).contains(document.activeElement);
  if (event.key === "F2") (within("#terminals") ? find("#task-panel") : terminal())?.focus();
  else if (event.key === "s" && (event.ctrlKey || event.metaKey) && within("#files")) actions.save();
  else return;
  event.preventDefault();
});

/** @param {string} why */
function showLink(why) {
  // What failed while the server was away no longer would.
  if (!why && !view.isConnected) show(find("#notice"), []);
  view.isConnected = !why || Boolean(state?.isClosed);
  find("#link").classList.toggle("lost", !view.isConnected);
  show(find("#link"), [why]);
}

setInterval(() => state && showClock(state, Date.now() - view.clockAhead), 500);
if (document.body.classList.contains("hosted")) {
  await join();
} else {
  // The link that podlab gives a browser has a key that works once. If it is refused, so is the feed, which says why.
  await ask("key").then(
    async (response) => keepKey(await response.json()),
    () => {},
  );
}
follow((/** @type {Screen} */ frame) => {
  state = frame;
  view.clockAhead = Date.now() - Date.parse(frame.now);
  showLink("");
  draw();
}, showLink);
