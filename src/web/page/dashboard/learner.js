// One learner: their name, and the dialog that shows them in full.

import { differenceLines } from "../common/difference.js";
import { checkEntry, clock, counted, el, find, show } from "../common/dom.js";
import { hasFinished, resultOf } from "./room.js";

/** @import {Lab, Learner, Room} from "./room.js" */

/** A name keeps its own direction, and cannot turn the text around it. @type {(room: Room, learner: Learner) => (Node | string)[]} */
export const nameOf = (room, learner) => [el("bdi", {}, learner.name), room.suffix(learner)];

/** @type {(learner: Learner, lab: Lab) => HTMLElement} */
function labLine(learner, lab) {
  const results = lab.steps.flatMap((step) => resultOf(learner, lab.id, step.id) ?? []);
  const sum = (/** @type {(result: import("../types.js").StepResult) => number} */ of) =>
    results.reduce((total, result) => total + of(result), 0);
  const facts = [
    `${sum(({ earned }) => earned ?? 0)} of ${counted(
      lab.steps.reduce((total, step) => total + step.possible, 0),
      "point",
    )}`,
    counted(
      sum(({ hints }) => hints),
      "hint",
    ),
    counted(
      sum(({ sawSolution }) => Number(sawSolution)),
      "solution",
    ),
    counted(
      sum(({ wrongAnswers }) => wrongAnswers),
      "wrong answer",
    ),
  ];
  return el("li", {}, el("b", {}, lab.id), `${hasFinished(learner, lab) ? " ✓" : ""} ${facts.join(", ")}`);
}

/** @type {(room: Room, learner: Learner) => void} */
export function showLearner(room, learner) {
  const { activity, hand } = learner;
  const checks = (activity?.checks ?? []).map(checkEntry);
  const begun = room.class.labs.filter((lab) => learner.results.some((result) => result.lab === lab.id));
  show(find("#learner-name"), nameOf(room, learner));
  show(find("#learner-detail"), [
    el(
      "p",
      { class: "faint" },
      `Learner ${learner.number}, seed ${learner.seed}. Last heard ${clock(room.secondsSince(learner.heardAt))} ago.`,
    ),
    hand && el("p", {}, `Has waited ${clock(room.secondsSince(hand.since))} for help. `, el("bdi", {}, hand.note)),
    el(
      "h3",
      {},
      activity ? `${activity.lab} · ${activity.step}, for ${clock(room.secondsSince(activity.since))}` : "In no lab",
    ),
    el("ul", { class: "checks" }, ...checks),
    activity?.changes && el("h3", {}, "Their changes in this step"),
    activity?.changes && differenceLines(activity.changes.split("\n")),
    begun.length > 0 && el("h3", {}, "Results"),
    el("ul", {}, ...begun.map((lab) => labLine(learner, lab))),
  ]);
}
