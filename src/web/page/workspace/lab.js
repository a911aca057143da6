// The task, its help, its question and its live checks.

import { offerButton, requestButton } from "../common/controls.js";
import { checkEntry, counted, el, empty, find, show, words } from "../common/dom.js";
import { showTexts } from "./text.js";
import { askTutor, send, statusOf } from "./tutor.js";

/** @import {Action, ExamView, Screen, ShownLab} from "../types.js" */

/** The actions that have their buttons beside the checks. @type {Action[]} */
const BESIDE_CHECKS = ["hint", "solution", "reset", "back", "flag", "next", "finish"];

/** The lab and the step on show, and the explanation of its last right answer, which outlasts that step. */
const seen = { namespace: "", step: "", lesson: "", receipt: "" };

/** @type {(state: Screen, lab: ShownLab) => HTMLElement[]} */
const actions = ({ offers }, lab) =>
  BESIDE_CHECKS.flatMap((wanted) => offers.filter(([action]) => action === wanted)).map(([action, offer]) => {
    const button = offerButton(offer);
    button.dataset.key = action;
    button.classList.toggle("main", action === "next" && lab.isOver);
    return button;
  });

/** Released help counts as taken only once it has been in front of the learner. @param {Screen} state */
function acknowledge({ receipt }) {
  if (!receipt || document.hidden || seen.receipt === JSON.stringify(receipt)) return;
  seen.receipt = JSON.stringify(receipt);
  askTutor({ shown: receipt }).catch(() => (seen.receipt = ""));
}

/** @param {ExamView} exam */
const taskList = (exam) =>
  exam.tasks.map(({ number, title, isFlagged }) => {
    const label = `${number}. ${title}${isFlagged ? " ⚑" : ""}`;
    const button = requestButton(label, `Task ${number}: ${title}${isFlagged ? ", flagged" : ""}`, { task: number });
    button.ariaPressed = String(number === exam.current);
    return el("li", { class: "exam-task", "data-key": number }, button);
  });

/** @param {Screen["question"]} question */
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

/** @param {string} text */
export async function answer(text) {
  /** @type {import("../types.js").Answered | undefined} */
  const answered = (await send({ answer: text }))?.answered;
  if (!answered) return;
  if (answered.isRight) seen.lesson = answered.explanation ?? "";
  show(find("#answered"), answered.isRight ? [] : [el("b", { class: "fail" }, "✗ That is not right. Look again.")]);
}

/** @type {(state: Screen, lab: ShownLab) => void} */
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

/** @type {(state: Screen, lab: ShownLab) => void} */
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
  acknowledge(state);
  show(find("#actions"), actions(state, lab));
  show(find("#status"), statusOf(state));
  showQuestion(state.question);
  showChecks(state, lab);
}
