// The grid of learners against steps.

import { clock, el, find, show, words } from "../common/dom.js";
import { nameOf } from "./learner.js";
import { hasFinished, resultOf } from "./room.js";

/** @import {Lab, Learner, Room, Step} from "./room.js" */

/** With more steps than this, the labs that nobody has begun are left out. */
const FEW_STEPS = 8;
const FEW_LEARNERS = 12;
const LONG_SECONDS = 600;
const collator = new Intl.Collator();

/** Without case or accents. @param {string} name */
const plain = (name) => name.normalize("NFKD").replace(/\p{M}/gu, "").toLocaleLowerCase();

/** @type {(room: Room, order: string) => (a: Learner, b: Learner) => number} */
function comparing(room, order) {
  /** @type {(learner: Learner) => number[]} */
  const rank = (learner) =>
    ({
      need: [learner.hand?.ticket ?? Infinity, learner.activity?.since ?? Infinity],
      points: [-learner.points, 0],
    })[order] ?? [0, 0];
  const ranks = new Map(room.learners.map((learner) => [learner, rank(learner)]));
  const by = (/** @type {Learner} */ learner, /** @type {number} */ index) => ranks.get(learner)?.[index] ?? 0;
  return (a, b) =>
    by(a, 0) - by(b, 0) || by(a, 1) - by(b, 1) || collator.compare(a.name, b.name) || a.number - b.number;
}

/** @type {(room: Room, learner: Learner, lab: Lab, step: Step) => HTMLElement} */
function stepCell(room, learner, lab, step) {
  const { activity } = learner;
  const earned = resultOf(learner, lab.id, step.id)?.earned;
  let [kind, mark, meaning] = ["", "", ""];
  if (activity?.lab === lab.id && activity.step === step.id) {
    [kind, mark, meaning] = ["working", "●", "at work"];
    if (activity.checks.some(({ verdict }) => verdict === "unknown"))
      [kind, mark, meaning] = ["unknown", "?", "not judged"];
    if (room.failing(learner).length) [kind, mark, meaning] = ["fail", "✗", "failing"];
  } else if (typeof earned === "number") {
    [kind, mark, meaning] = ["pass", `✓ ${earned}`, `passed, ${earned} of ${step.possible}`];
  }
  const cell = el("td", { class: `step ${kind}${step === lab.steps[0] ? " first" : ""}` }, mark);
  if (meaning) cell.ariaLabel = cell.title = meaning;
  return cell;
}

/** @type {(room: Room, learner: Learner) => HTMLElement} */
function whyCell(room, learner) {
  const { activity } = learner;
  if (room.isLockedOut(learner)) return el("td", { class: "why faint" }, "Their lab is locked");
  const check =
    room.failing(learner)[0] ?? activity?.checks.find(({ verdict }) => verdict === "unknown") ?? activity?.checks[0];
  if (check) {
    const more = room.failing(learner).length - 1;
    const says = el("span", { class: "says" }, ...words(check.says), more > 0 && ` (+${more})`);
    // A pod's name takes the room of what was seen. The learner's own page has it.
    const seen = el("span", { class: "faint" }, check.observed.replace(/^pod\/\S+: /, ""));
    return el("td", { class: "why", title: `${check.says}\n${check.observed}` }, el("div", {}, says, " ", seen));
  }
  const isDone = room.class.labs.every((lab) => hasFinished(learner, lab));
  return el("td", { class: "why faint" }, activity ? "Not graded yet" : isDone ? "Finished" : "In no lab");
}

/**
 * What a row shows that can change without news of its learner.
 * @typedef {{time: string, isLong: boolean, silence: string, suffix: string, isTabStop: boolean,
 *   isLockedOut: boolean, labs: string[]}} Look
 * @type {(room: Room, learner: Learner, labs: Lab[], isTabStop: boolean) => Look}
 */
function lookOf(room, learner, labs, isTabStop) {
  const seconds = room.secondsSince(learner.activity?.since ?? Infinity);
  // Two hundred clocks that tick are only noise.
  const time = room.learners.length > FEW_LEARNERS ? `${Math.floor(seconds / 60)} min` : clock(seconds);
  return {
    time: learner.activity ? time : "",
    isLong: seconds >= LONG_SECONDS,
    silence: room.isSilent(learner) ? `silent ${Math.floor(room.secondsSince(learner.heardAt) / 60)} min` : "",
    suffix: room.suffix(learner),
    isTabStop,
    isLockedOut: room.isLockedOut(learner),
    labs: labs.map(({ id }) => id),
  };
}

/** @type {(room: Room, learner: Learner, labs: Lab[], look: Look) => HTMLElement} */
function row(room, learner, labs, { time, isLong, silence, isTabStop }) {
  const opener = { type: "button", "data-learner": learner.number, tabindex: isTabStop ? 0 : -1 };
  const tags = [
    learner.hand && el("span", { class: "tag help" }, "help"),
    silence && el("span", { class: "tag" }, silence),
  ];
  return el(
    "tr",
    { "data-key": learner.number },
    el("th", { scope: "row" }, el("button", opener, ...nameOf(room, learner)), ...tags),
    el("td", { class: isLong ? "figure long" : "figure" }, time),
    whyCell(room, learner),
    el("td", { class: "figure" }, String(learner.points)),
    ...labs.flatMap((lab) => lab.steps.map((step) => stepCell(room, learner, lab, step))),
  );
}

/** News of a learner is a new object, so one that is here has a row that is up to date but for its look. */
const drawn = /** @type {WeakMap<Learner, string>} */ (new WeakMap());

/** @type {(room: Room, learners: Learner[], labs: Lab[], tabStop: Learner) => void} */
function showRows(room, learners, labs, tabStop) {
  const body = find("#grid tbody", HTMLTableSectionElement);
  const standing = new Map([...body.rows].map((it) => [Number(it.dataset.key), it]));
  const rows = learners.map((learner) => {
    const look = lookOf(room, learner, labs, learner === tabStop);
    const isSame = drawn.get(learner) === JSON.stringify(look);
    drawn.set(learner, JSON.stringify(look));
    return (isSame && standing.get(learner.number)) || row(room, learner, labs, look);
  });
  show(body, rows);
}

/** `focused` is the learner whose row Tab leads to. @type {(room: Room, focused: number) => void} */
export function showGrid(room, focused) {
  const all = room.class.labs;

  const labs =
    all.flatMap((lab) => lab.steps).length <= FEW_STEPS
      ? all
      : all.filter((lab, index) => !index || room.hasBegun(lab));
  const heads = ["Learner", "On step", "Failing check, and what it saw", "Points"];
  show(find("#grid thead"), [
    el(
      "tr",
      {},
      ...heads.map((head) => el("th", { scope: "col", rowspan: 2 }, head)),
      ...labs.map((lab) => el("th", { scope: "colgroup", colspan: lab.steps.length, class: "step first" }, lab.id)),
    ),
    el(
      "tr",
      {},
      ...labs.flatMap((lab) =>
        lab.steps.map((step, index) => el("th", { scope: "col", class: index ? "step" : "step first" }, step.id)),
      ),
    ),
  ]);
  const sought = find("#search", HTMLInputElement).value.trim();
  const learners = room.learners.filter(({ name }) => plain(name).includes(plain(sought)));
  learners.sort(comparing(room, find("#order", HTMLSelectElement).value));
  const tabStop = learners.find(({ number }) => number === focused) ?? learners[0];
  showRows(room, learners, labs, tabStop);
  show(find("#nobody"), [
    !learners.length &&
      (room.learners.length ? "No name matches." : "Nobody has joined yet. Give them the command above."),
  ]);
  find("#grid").classList.toggle("dense", room.learners.length > FEW_LEARNERS);
}
