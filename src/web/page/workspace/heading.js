// The top of the page: the lab's title, the clock, the way out, and the class.

import { requestButton } from "../common/controls.js";
import { clock, counted, el, find, show } from "../common/dom.js";

/** @import {State} from "./tutor.js" */

/** `now` is by the server's clock. @type {(state: State, now: number) => void} */
export function showClock({ drill, exam, lab }, now) {
  const until = (/** @type {string} */ time) => Math.round((Date.parse(time) - now) / 1000);
  const taken = drill?.handedInAfter ?? (drill?.began ? Math.max(0, -until(drill.began)) : 0);
  show(find("#clock"), [
    exam?.deadline && `${clock(Math.max(0, until(exam.deadline)))} left`,
    drill && lab && !lab.result && `${clock(taken)} of ${clock(drill.targetSeconds)}`,
  ]);
}

/** @param {State} state */
function place({ drill, exam, lab }) {
  if (!lab) return "";
  if (exam) return `Task ${exam.current} of ${exam.tasks.length}, ${counted(lab.points, "point")}`;
  return drill ? `Task ${drill.number} of ${drill.of}` : `${lab.id}, step ${lab.stepNumber} of ${lab.stepCount}`;
}

/** @param {State} state */
function wayOut({ isActive, drill, exam, lab }) {
  if (exam)
    return requestButton("Abandon…", "Abandon the exam", { begin: "abandoning" }, "End the exam with no score?");
  if (drill)
    return requestButton("End the drill…", "End the drill", "leave", "End the drill? This task is not counted.");
  if (!lab) return isActive && requestButton("Cancel", "Cancel", "leave");
  return requestButton(
    "Stop…",
    "Stop the lab",
    { stop: { wait: false } },
    "Remove this lab? The steps that you passed are kept.",
  );
}

/** @param {NonNullable<State["class"]>} standing */
function classLines({ isHandUp, place: inQueue, isCutOff, messages }) {
  const label = isHandUp ? "Leave the help queue" : "Ask the instructor for help";
  return [
    el(
      "p",
      {},
      requestButton(label, label, { hand: "" }),
      isHandUp && inQueue !== null && ` You are number ${inQueue}.`,
      isCutOff && el("b", { class: "fail" }, " The class is out of reach."),
      " ",
      messages.length > 0 && requestButton("Dismiss", "Dismiss the messages", "dismiss"),
    ),
    ...messages.map((text) => el("p", { class: "message", role: "alert" }, "Instructor: ", el("bdi", {}, text))),
  ];
}

/** @param {State} state */
export function showHeading(state) {
  document.title = state.lab ? `${state.lab.title} · podlab` : "podlab";
  show(find("#title"), [state.lab?.title ?? "podlab"]);
  show(find("#place"), [place(state)]);
  show(find("#leaving"), [wayOut(state)]);
  show(find("#class"), state.class ? classLines(state.class) : []);
}
