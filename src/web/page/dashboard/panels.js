// The room as a whole: who is waiting, what fails, what was answered, and where everyone is.
// With `isProjected`, no name, note or evidence is put on the page.

import { bar, counted, el, find, orderButton, show, words } from "./dom.js";
import { nameOf } from "./learner.js";
import { clock, hasFinished, resultOf } from "./room.js";

/** @import {Lab, Question, Room, Step} from "./room.js" */

const MOST_FAILURES = 3;
const MOST_ANSWERS = 6;

const empty = (/** @type {string} */ text) => el("li", { class: "empty" }, text);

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
        orderButton("Done", `Done helping ${learner.name}`, { order: "lowerHand", learner: learner.number }),
    ),
  );
  show(find("#queue"), entries.length ? entries : [empty("Nobody is waiting. Learners ask with the i key.")]);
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

/** @type {(room: Room, lab: Lab, step: Step, question: Question) => {text: string, isRight: boolean}[]} */
const answersTo = (room, lab, step, question) =>
  room.learners.flatMap(
    (learner) =>
      resultOf(learner, lab.id, step.id)?.firstAnswers.filter(({ position }) => position === question.position) ?? [],
  );

/** Returns the id of the question shown. @type {(room: Room, isProjected: boolean, revealed: string) => string} */
export function showAnswers(room, isProjected, revealed) {
  const questions = room.class.labs.flatMap((lab) =>
    lab.steps.flatMap((step) =>
      step.questions.map((question, index) => ({
        id: `${lab.id} · ${step.id}${index ? ` · ${index + 1}` : ""}`,
        question,
        here: room.at(lab, step).length,
        answers: answersTo(room, lab, step, question),
      })),
    ),
  );
  const picker = find("#question", HTMLSelectElement);
  show(picker, [
    el("option", { value: "" }, "Follow the room"),
    ...questions.map(({ id }) => el("option", { value: id }, id)),
  ]);
  const liveliest = questions
    .filter(({ answers }) => answers.length)
    .sort((a, b) => b.here - a.here || b.answers.length - a.answers.length);
  const chosen = questions.find(({ id }) => id === picker.value) ?? liveliest[0];
  show(
    find("#ask"),
    chosen
      ? [
          ...words(chosen.question.ask),
          el("span", { class: "faint" }, ` ${chosen.id}, ${counted(chosen.answers.length, "answer")}`),
        ]
      : [],
  );
  if (!chosen) {
    show(find("#answers"), [empty("Nobody has answered a question yet.")]);
    return "";
  }

  const { answers, question } = chosen;
  const groups = Map.groupBy(answers, ({ text }) => text.toLowerCase());
  const choices = question.choices.map((text) => ({ text, given: groups.get(text.toLowerCase()) ?? [] }));
  const typed = [...groups.values()]
    .map((given) => ({ text: given[0].text, given }))
    .filter(({ given }) => choices.every((choice) => choice.given !== given));
  // What only one learner typed could be anything, their name included. A number is safe.
  const fit = typed.filter(
    ({ text, given }) => !isProjected || given.length > 1 || /^[\d.]+ ?([kMG]i?|m)?$/.test(text),
  );
  const bars = [...choices, ...fit.sort((a, b) => b.given.length - a.given.length).slice(0, MOST_ANSWERS)];
  const rest = answers.filter((answer) => bars.every(({ given }) => !given.includes(answer)));
  if (rest.length) bars.push({ text: "Other answers", given: rest });
  const entries = bars.map(({ text, given }) => {
    const right = !isProjected || revealed === chosen.id ? given.filter(({ isRight }) => isRight).length : 0;
    // Where the right answer depends on the seed, the same text can be right for some and wrong for others.
    const mark = right > 0 && el("b", { class: "pass" }, right === given.length ? " ✓ right" : ` ✓ right for ${right}`);
    return el(
      "li",
      { class: "measure" },
      el("span", {}, el("bdi", {}, ...words(text)), mark),
      bar(given.length, answers.length),
      el("b", { class: "figure" }, String(given.length)),
    );
  });
  show(find("#answers"), entries);
  return chosen.id;
}

/** @type {(lab: Lab, step: Step) => HTMLElement} */
function releases(lab, step) {
  const [{ hints, solution }, place, named] = [step.released, { lab: lab.id, step: step.id }, `${lab.id}, ${step.id}`];
  const hint = orderButton(
    `Hint ${hints}/${step.hints}`,
    `Release the next hint of ${named}: ${hints} of ${step.hints} released`,
    { order: "releaseHints", ...place, count: hints + 1 },
  );
  const whole = orderButton(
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
      const toggle = orderButton(verb, `${verb} ${lab.id}`, { order: "setOpen", lab: lab.id, isOpen: !lab.isOpen });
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
