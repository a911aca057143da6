// The room as a whole: who is waiting, what fails, and where everyone is.
// With `isProjected`, no name, note or evidence is put on the page.

import { requestButton } from "../common/controls.js";
import { bar, clock, el, empty, find, show, words } from "../common/dom.js";
import { nameOf } from "./learner.js";
import { hasFinished } from "./room.js";

/** @import {Lab, Room, Step} from "./room.js" */

const MOST_FAILURES = 3;

/** @type {(room: Room, isProjected: boolean) => void} */
export function showQueue(room, isProjected) {
  const queue = room.queue();
  show(find("#queue-title"), [queue.length ? `Help queue: ${queue.length}` : "Help queue"]);
  const entries = queue.map((learner, index) =>
    el(
      "li",
      { "data-key": learner.number },
      el("span", { class: "figure" }, `${index + 1}.`),
      el(
        "span",
        { class: "grows" },
        !isProjected && el("button", { type: "button", "data-learner": learner.number }, ...nameOf(room, learner)),
        el(
          "span",
          { class: "faint" },
          learner.activity ? ` ${learner.activity.lab} · ${learner.activity.step} ` : " in no lab ",
        ),
        !isProjected && el("bdi", {}, learner.hand?.note),
      ),
      el("span", { class: "figure" }, clock(room.secondsSince(learner.hand?.since ?? 0))),
      !isProjected &&
        requestButton("Done", `Done helping ${learner.name}`, { order: "lowerHand", learner: learner.number }),
    ),
  );
  show(find("#queue"), entries.length ? entries : [empty("Nobody is waiting. Learners ask with the button on their page, or the i key.")]);
}

/** @type {(room: Room, isProjected: boolean) => void} */
export function showFailures(room, isProjected) {
  const entries = room
    .failures()
    .slice(0, MOST_FAILURES)
    .map((group, index) =>
      el(
        "li",
        { class: "measure" },
        el("span", {}, ...words(group[0].check.says), el("span", { class: "faint" }, ` ${group[0].place}`)),
        bar(group.length, room.learners.length),
        el("b", { class: "figure" }, String(group.length)),
        !isProjected && !index && el("span", { class: "faint example" }, `For example: ${group[0].check.observed}`),
      ),
    );
  show(find("#failing"), entries.length ? entries : [empty("No check is failing.")]);
}

/** @type {(lab: Lab, step: Step) => HTMLElement} */
function releases(lab, step) {
  const [{ hints, solution }, place, named] = [step.released, { lab: lab.id, step: step.id }, `${lab.id}, ${step.id}`];
  const hint = requestButton(
    `Hint ${hints}/${step.hints}`,
    `Release the next hint of ${named}: ${hints} of ${step.hints} released`,
    { order: "releaseHints", ...place, count: hints + 1 },
  );
  const whole = requestButton(
    solution ? "Released" : "Solution",
    `Release the solution of ${named}`,
    { order: "releaseSolution", ...place },
    `Show the solution of ${named} to everyone on that step?`,
  );
  // Not `disabled`, which would throw the keyboard's focus away.
  [hint.ariaDisabled, whole.ariaDisabled] = [String(hints >= step.hints), String(solution)];
  return el("span", { class: "releases" }, hint, whole);
}

/** @type {(room: Room, isProjected: boolean) => void} */
export function showLabs(room, isProjected) {
  /** @type {(label: string, count: number, controls?: HTMLElement | false) => HTMLElement} */
  const line = (label, count, controls) =>
    el(
      "li",
      { class: "place" },
      el("span", {}, label),
      bar(count, room.learners.length),
      el("b", { class: "figure" }, String(count)),
      controls,
    );

  const labs = room.class.labs
    .filter((lab, index) => !isProjected || index < 3 || room.hasBegun(lab))
    .map((lab) => {
      const verb = lab.isOpen ? "Lock" : "Open";
      const toggle = requestButton(verb, `${verb} ${lab.id}`, { order: "setOpen", lab: lab.id, isOpen: !lab.isOpen });
      const steps = lab.steps.map((step) =>
        line(step.id, room.at(lab, step).length, !isProjected && releases(lab, step)),
      );
      return el(
        "li",
        { "data-key": lab.id },
        el(
          "div",
          { class: "toolbar" },
          el("h3", { title: lab.title }, lab.id, !lab.isOpen && el("span", { class: "tag" }, "locked")),
          !isProjected && toggle,
        ),
        el("ul", {}, ...steps, line("✓ finished", room.learners.filter((learner) => hasFinished(learner, lab)).length)),
      );
    });
  show(find("#labs"), labs);
}
