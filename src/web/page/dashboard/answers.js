// The chart of first answers. With `isProjected`, nothing that only one learner typed is put on the page.

import { bar, counted, el, empty, find, show, words } from "../common/dom.js";
import { resultOf } from "./room.js";

/** @import {ClassQuestion as Question, FirstAnswer as Answer} from "../types.js" */
/** @import {Lab, Room, Step} from "./room.js" */
/** @typedef {{text: string, given: number, rightFor: number}} Bar How many gave an answer, and for how many it is right. */

const MOST_ANSWERS = 6;

/** @type {(room: Room, lab: Lab, step: Step, question: Question) => Answer[]} */
const answersTo = (room, lab, step, question) =>
  room.learners.flatMap(
    (learner) =>
      resultOf(learner, lab.id, step.id)?.firstAnswers.filter(({ position }) => position === question.position) ?? [],
  );

/**
 * A choice is counted by its place, since its words may differ from seed to seed.
 * @type {(question: Question, answers: Answer[], isProjected: boolean, showsRight: boolean) => Bar[]}
 */
function barsOf(question, answers, isProjected, showsRight) {
  /** @type {(answer: {text: string, choice?: number | null}) => number | string} */
  const keyOf = ({ text, choice }) =>
    choice ?? (question.choices.includes(text) ? question.choices.indexOf(text) : text.toLowerCase());
  const rights = answers.flatMap((answer) => (answer.isRight ? answer : (answer.expected ?? [])));
  const [given, right] = [Map.groupBy(answers, keyOf), Map.groupBy(rights, keyOf)];
  /** @type {(key: number | string, text: string) => Bar} */
  const barOf = (key, text) => ({ text, given: given.get(key)?.length ?? 0, rightFor: right.get(key)?.length ?? 0 });
  const all = Map.groupBy([...answers, ...(showsRight ? rights : [])], keyOf);
  const typed = [...all].filter(([key]) => typeof key === "string").map(([key, [{ text }]]) => barOf(key, text));
  // What only one learner typed could be anything, their name included. A number is safe, and so is what is right.
  const isFit = (/** @type {Bar} */ it) =>
    !isProjected || it.given > 1 || (showsRight && it.rightFor > 0) || /^[\d.]+ ?([kMG]i?|m)?$/.test(it.text);
  const weight = (/** @type {Bar} */ it) => it.given + (showsRight ? it.rightFor : 0);
  const bars = [
    ...question.choices.map((text, index) => barOf(index, text)),
    ...typed
      .filter(isFit)
      .sort((a, b) => weight(b) - weight(a))
      .slice(0, MOST_ANSWERS),
  ];
  const rest = answers.length - bars.reduce((sum, it) => sum + it.given, 0);
  return rest ? [...bars, { text: "Other answers", given: rest, rightFor: 0 }] : bars;
}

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

  const showsRight = !isProjected || revealed === chosen.id;
  const entries = barsOf(chosen.question, chosen.answers, isProjected, showsRight).map(({ text, given, rightFor }) => {
    // Where the right answer depends on the seed, the same one can be right for some and wrong for others.
    const mark = rightFor === chosen.answers.length ? " ✓ right" : ` ✓ right for ${rightFor}`;
    return el(
      "li",
      { class: "measure" },
      el("span", {}, el("bdi", {}, ...words(text)), showsRight && rightFor > 0 && el("b", { class: "pass" }, mark)),
      bar(given, chosen.answers.length),
      el("b", { class: "figure" }, String(given)),
    );
  });
  const isUnknown =
    showsRight && chosen.answers.length > 0 && chosen.answers.every((it) => !it.isRight && !it.expected);
  show(find("#answers"), [
    ...entries,
    isUnknown && empty("Nobody was right. Only each learner's cluster has the answer."),
  ]);
  return chosen.id;
}
