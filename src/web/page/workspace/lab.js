// The task, its help, its question and its live checks.

import { requestButton } from "../common/controls.js";
import { checkEntry, counted, el, empty, find, show, words } from "../common/dom.js";
import { showTexts } from "./text.js";
import { send, statusOf } from "./tutor.js";

/** @import {Exam, Lab, State} from "./tutor.js" */

/** The lab and the step on show, and the explanation of its last right answer, which outlasts that step. */
const seen = { namespace: "", step: "", lesson: "" };

/** @type {(state: State, lab: Lab) => HTMLElement[]} */
function actions({ allowed, drill, exam }, lab) {
  const isFlagged = exam?.tasks.some((task) => task.number === exam.current && task.isFlagged);
  const next = lab.isOver ? "Go on" : exam ? "Next" : "Hand in";
  /** Each has its label, its command, and any question to ask first. @type {Record<string, [string, unknown, string?]>} */
  const buttons = {
    hint: ["Hint", "hint"],
    solution: ["Solution", "solution", "Show the solution? That is noted with your result."],
    reset: ["Reset", "reset", "Set this step up afresh? What you have changed is lost."],
    back: ["Back", "back"],
    flag: [isFlagged ? "Unflag" : "Flag", { flag: null }],
    next: [next, "next", drill && !lab.isOver ? "Hand this task in as it stands?" : ""],
    finish: ["Hand in…", { finish: { accept: false } }, "Hand the exam in? It is graded as it stands."],
  };
  return Object.entries(buttons)
    .filter(([action]) => allowed.includes(action))
    .map(([action, [label, command, question]]) => {
      const button = requestButton(label, label, command, question);
      button.dataset.key = action;
      button.classList.toggle("main", action === "next" && lab.isOver);
      return button;
    });
}

/** @param {Exam} exam */
const taskList = (exam) =>
  exam.tasks.map(({ number, title, isFlagged }) => {
    const label = `${number}. ${title}${isFlagged ? " ⚑" : ""}`;
    const button = requestButton(label, `Task ${number}: ${title}${isFlagged ? ", flagged" : ""}`, { task: number });
    button.ariaPressed = String(number === exam.current);
    return el("li", { class: "exam-task", "data-key": number }, button);
  });

/** @param {State["question"]} question */
function showQuestion(question) {
  const form = find("#answer", HTMLFormElement);
  const asked = JSON.stringify(question);
  if (form.dataset.asked === asked) return;
  Object.assign(form, { hidden: !question }).dataset.asked = asked;
  form.reset();
  const choice = (/** @type {string} */ text, /** @type {number} */ index) => {
    const value = String.fromCharCode(97 + index);
    return el(
      "label",
      { class: "choice" },
      el("input", { type: "radio", name: "text", value, required: "" }),
      ...words(text),
    );
  };
  const typed = el("input", { name: "text", required: "", autocomplete: "off", "aria-labelledby": "asked" });
  const fields = question?.choices.length ? question.choices.map(choice) : [typed];
  show(
    form,
    question ? [el("p", { id: "asked" }, ...words(question.says)), ...fields, el("button", {}, "Answer")] : [],
  );
}

/** @param {FormData} fields */
export async function answer(fields) {
  const answered = (await send({ answer: fields.get("text") }))?.answered;
  if (!answered) return;
  if (answered.isRight) seen.lesson = answered.explanation ?? "";
  show(find("#answered"), answered.isRight ? [] : [el("b", { class: "fail" }, "✗ That is not right. Look again.")]);
}

/** @type {(state: State, lab: Lab) => void} */
function showChecks({ checks, exam, question, timeline }, lab) {
  const score = checks && `Checks: ${checks.report.score.earned} of ${counted(checks.report.score.possible, "point")}`;
  const flagged = exam && `Tasks: ${exam.tasks.filter(({ isFlagged }) => isFlagged).length} flagged`;
  show(find("#checks-title"), [flagged ?? score ?? (lab.result ? "Finished" : "Checks")]);
  const entries = (checks?.report.checks ?? [])
    .map((check, position) => ({ ...check, verdict: checks?.pending[position] ? null : check.verdict }))
    .filter(({ role, verdict }) => role !== "question" || verdict === "pass" || !question)
    .map(checkEntry);
  const hidden = !checks && !lab.isOver && empty("No verdict is shown yet.");
  show(find("#checks"), exam ? taskList(exam) : [...entries, hidden]);
  const notes = [...(checks?.report.remarks ?? []), ...timeline];
  show(
    find("#timeline"),
    notes.map((note) => el("li", {}, `↳ ${note}`)),
  );
}

/** @type {(state: State, lab: Lab) => void} */
export function showLab(state, lab) {
  const step = `${lab.namespace}/${lab.stepNumber}/${lab.isOver}`;
  if (seen.namespace !== lab.namespace) seen.lesson = "";
  if (seen.step !== step) {
    find("#task-panel").scrollTo(0, 0);
    show(find("#answered"), []);
  }
  Object.assign(seen, { namespace: lab.namespace, step });

  const task = state.exam?.tasks.find(({ number }) => number === state.exam?.current);
  const news = [
    lab.result && `✓ ${lab.id} is done: ${lab.result}.`,
    state.passed && `✓ Step ${lab.stepNumber - 1} passed, with ${counted(state.passed.score.earned, "point")}.`,
    seen.lesson,
    task?.problem && `Skip this task, which does not count: ${task.problem}`,
  ];
  show(
    find("#passed"),
    news.map((text) => text && el("p", {}, ...words(text))),
  );
  showTexts(find("#task"), task?.problem ? [] : [lab.text]);
  showTexts(find("#help"), state.help)?.scrollIntoView({ block: "nearest" });
  show(find("#actions"), actions(state, lab));
  show(find("#status"), words(statusOf(state)));
  showQuestion(state.question);
  showChecks(state, lab);
}
