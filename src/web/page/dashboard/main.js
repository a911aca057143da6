// Keeps the page in step with the room, and turns clicks and keys into orders.

import { attempt, onClick, onSubmit } from "../common/controls.js";
import { counted, el, find, show } from "../common/dom.js";
import { Refusal, ask, follow, post } from "../common/server.js";
import { showAnswers } from "./answers.js";
import { showGrid } from "./grid.js";
import { showLearner } from "./learner.js";
import { showFailures, showLabs, showQueue } from "./panels.js";
import { Room } from "./room.js";
import { stopWatching, toggleWatching } from "./watching.js";

const room = new Room();
const dialog = find("#learner", HTMLDialogElement);
const view = {
  isProjected: location.search === "?projector",
  question: "",
  // One question, so that the next does not come up with its answer marked.
  revealed: "",
  learner: 0,
  link: "Connecting…",
};
const isRevealed = () => view.question !== "" && view.revealed === view.question;

function draw() {
  const { isShared, isJoinable, hasEnded, joinCommand, joinLink, messages } = room.class;
  document.body.classList.toggle("projecting", view.isProjected);
  find("#projector").ariaPressed = String(view.isProjected);
  find("#link").classList.toggle("lost", view.link !== "Live" || hasEnded);
  find("#join").hidden = !isJoinable || !joinCommand;
  for (const selector of ["#by-link", "#join-picture", "#watch"]) find(selector).hidden = !joinLink;
  const picture = find("#join-picture", HTMLImageElement);
  if (joinLink && picture.src !== joinLink.picture) picture.src = joinLink.picture;
  const [working, waiting] = [room.learners.filter(({ activity }) => activity).length, room.queue().length];
  const texts = {
    "#link": hasEnded ? "The class has ended" : view.link,
    "#source":
      joinCommand && (isShared ? "Shared cluster: graded by this server" : "Own laptops: results are self-reported"),
    "#counts": `${counted(room.learners.length, "learner")}, ${working} in a lab`,
    "#join-command": joinCommand,
    "#join-link": joinLink?.url,
    "#joinable": isJoinable ? "Close joining" : "Open joining",
    "#said": messages
      .filter(({ to }) => !to)
      .slice(-1)
      .map(({ text }) => `Last sent: ${text}`)
      .join(),
    title: `${waiting ? `(${waiting}) ` : ""}podlab class`,
  };
  for (const [selector, text] of Object.entries(texts)) show(find(selector), [text]);
  showQueue(room, view.isProjected);
  showFailures(room, view.isProjected);
  view.question = showAnswers(room, view.isProjected, view.revealed);
  find("#reveal").ariaPressed = String(isRevealed());
  showLabs(room, view.isProjected);
  if (view.isProjected) for (const named of ["#grid tbody", "#learner-name", "#learner-detail"]) show(find(named), []);
  else showGrid(room, view.learner);
  const learner = room.learners.find(({ number }) => number === view.learner);
  if (dialog.open && learner && !view.isProjected) showLearner(room, learner);
  else dialog.close();
}

let [isDue, restsUntil] = [false, 0];

/** Rests for as long as the last drawing took, so that a large room leaves the browser time for the keyboard. */
function drawSoon() {
  if (isDue) return;
  isDue = true;
  setTimeout(() => {
    const began = performance.now();
    isDue = false;
    draw();
    restsUntil = 2 * performance.now() - began + 30;
  }, restsUntil - performance.now());
}

/** @param {object} given */
const order = (given) => attempt(find(dialog.open ? "#whispered" : "#notice"), () => post("orders", given));

function project() {
  [view.isProjected, view.revealed] = [!view.isProjected, ""];
  // In the address, so that a reload does not put the names on the wall.
  history.replaceState(null, "", location.pathname + (view.isProjected ? "?projector" : ""));
}

const fetchGradebook = async () => (await ask("gradebook.csv")).blob();

/** @type {Promise<Blob | null> | null} */
let lastGradebook = null;

/** The server stops soon after the class ends, so the page takes the grade book then, and again as last results come. */
function keepGradebook() {
  const before = lastGradebook ?? Promise.resolve(null);
  lastGradebook = before.then((book) => fetchGradebook().catch(() => book));
}

async function downloadGradebook() {
  const book = await (lastGradebook ?? fetchGradebook());
  if (!book) throw new Refusal("the class's server has stopped: `podlab class export` writes the grade book");
  const href = URL.createObjectURL(book);
  el("a", { href, download: "gradebook.csv" }).click();
  URL.revokeObjectURL(href);
}

async function endClass() {
  /** @type {string[]} */
  const absent = await (await ask("unconfirmed")).json();
  const warning = absent.length ? `Out of touch, and may have results that they have not sent: ${absent.join(", ")}.\n\n` : "";
  if (confirm(`${warning}End the class? Its labs leave a shared cluster. The grade book stays.`)) {
    await post("orders", { order: "end" });
  }
}

/** By the id of the button. @type {Record<string, () => unknown>} */
const actions = {
  projector: project,
  reveal: () => (view.revealed = isRevealed() ? "" : view.question),
  gradebook: () => attempt(find("#notice"), downloadGradebook),
  joinable: () => order({ order: "setJoinable", isJoinable: !room.class.isJoinable }),
  end: () => attempt(find("#notice"), endClass),
  "open-all": () => order({ order: "setOpen", isOpen: true }),
  "lock-all": () => order({ order: "setOpen", isOpen: false }),
  watch: () => toggleWatching(view.learner),
  "learner-close": () => dialog.close(),
  remove: () =>
    confirm(`Remove ${find("#learner-name").textContent}? They leave the grade book too.`) &&
    order({ order: "remove", learner: view.learner }),
};

onClick(order, (button) => {
  if (button.dataset.learner) {
    view.learner = Number(button.dataset.learner);
    find("#whisper", HTMLFormElement).reset();
    show(find("#whispered"), []);
    dialog.showModal();
  }
  actions[button.id]?.();
  draw();
});

onSubmit(async (form, fields) => {
  const to = form.id === "whisper" ? view.learner : null;
  if (!(await order({ order: "say", text: fields.get("text"), to }))) return;
  form.reset();
  if (to) show(find("#whispered"), ["Sent."]);
});

find("#grid tbody").addEventListener("keydown", (event) => {
  const names = [...find("#grid tbody").querySelectorAll("button")];
  const at = names.findIndex((name) => name === event.target);
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: names.length }[
    event.key
  ];
  if (to === undefined) return;
  event.preventDefault();
  const name = names[Math.max(0, Math.min(to, names.length - 1))];
  view.learner = Number(name.dataset.learner);
  name.focus();
  drawSoon();
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement;
  if (isTyping || dialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
  const goal = { "/": "#search", m: "#say input", g: '#grid tbody [tabindex="0"]', q: "#queue [data-request]" }[
    event.key
  ];
  if (event.key === "p") project();
  else if (goal) /** @type {HTMLElement | null} */ (document.querySelector(goal))?.focus();
  else return;
  event.preventDefault();
  draw();
});

dialog.addEventListener("close", stopWatching);
document.addEventListener("input", drawSoon);
setInterval(drawSoon, 1000);
draw();
follow(
  (/** @type {import("../types.js").Frame} */ frame) => {
    room.take(frame);
    if (room.class.hasEnded) keepGradebook();
    // What failed while the server was away no longer would.
    if (view.link !== "Live") for (const notice of ["#notice", "#whispered"]) show(find(notice), []);
    view.link = "Live";
    drawSoon();
  },
  (why) => {
    view.link = why;
    drawSoon();
  },
);
