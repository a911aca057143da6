// The top of the page: the lab's title, the clock, the way out, and the class.

import { offerButton } from "../common/controls.js";
import { clock, counted, el, find, show } from "../common/dom.js";

/** @import {ClassView, Screen} from "../types.js" */

/** `now` is by the server's clock. @type {(state: Screen, now: number) => void} */
export function showClock({ drill, exam, lab }, now) {
  const until = (/** @type {string} */ time) => Math.round((Date.parse(time) - now) / 1000);
  const taken = drill?.handedInAfter ?? (drill?.began ? Math.max(0, -until(drill.began)) : 0);
  show(find("#clock"), [
    exam?.deadline && `${clock(Math.max(0, until(exam.deadline)))} left`,
    drill && lab && !lab.result && `${clock(taken)} of ${clock(drill.targetSeconds)}`,
  ]);
}

/** @param {Screen} state */
function place({ drill, exam, lab }) {
  if (!lab) return "";
  if (exam) return `Task ${exam.current} of ${exam.tasks.length}, ${counted(lab.points, "point")}`;
  return drill ? `Task ${drill.number} of ${drill.of}` : `${lab.id}, step ${lab.stepNumber} of ${lab.stepCount}`;
}

/** @type {(inClass: ClassView, offers: Screen["offers"]) => HTMLElement[]} */
function classLines({ isHandUp, place: inQueue, isCutOff, messages }, offers) {
  const button = (/** @type {string} */ wanted) =>
    offers.filter(([action]) => action === wanted).map(([, offer]) => offerButton(offer));
  return [
    el(
      "p",
      {},
      ...button("hand"),
      isHandUp && inQueue !== null && ` You are number ${inQueue}.`,
      isCutOff && el("b", { class: "fail" }, " The class is out of reach."),
      " ",
      ...button("dismiss"),
    ),
    ...messages.map(({ text }) => el("p", { class: "message", role: "alert" }, "Instructor: ", el("bdi", {}, text))),
  ];
}

/** @param {Screen} state */
export function showHeading(state) {
  document.title = state.lab ? `${state.lab.title} · podlab` : "podlab";
  show(find("#title"), [state.lab?.title ?? "podlab"]);
  show(find("#place"), [place(state)]);
  show(find("#leaving"), [state.wayOut && offerButton(state.wayOut)]);
  show(find("#class"), state.class ? classLines(state.class, state.offers) : []);
  show(find("#watched"), [state.isWatched && "The instructor is watching your terminal."]);
}
