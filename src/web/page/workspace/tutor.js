// What the server says of the learner's lab, and how to ask something of it.

import { attempt } from "../common/controls.js";
import { find } from "../common/dom.js";
import { post } from "../common/server.js";

/**
 * @typedef {{html: string, commands: string[]}} LabText
 * @typedef {{cause: string, hints: string[]}} Failure
 * @typedef {{earned: number, possible: number}} Score
 * @typedef {{says: string, verdict: string, expected: string, observed: string, role: string}} Check
 * @typedef {{step: string, score: Score, checks: Check[], remarks?: string[]}} Report
 * @typedef {{id: string, title: string, namespace: string, stepNumber: number, stepCount: number, points: number,
 *   text: LabText, isOver: boolean, result: string | null, folder: string | null}} Lab
 * @typedef {{lab: string, score: Score, seconds: number, targetSeconds: number}} DrillResult
 * @typedef {{number: number, of: number, targetSeconds: number, began: string | null, handedInAfter: number | null}} Drill
 * @typedef {{number: number, title: string, domain: string, isFlagged: boolean, problem: string | null}} Task
 * @typedef {{deadline: string | null, current: number, tasks: Task[]}} Exam
 * @typedef {{farewell?: string, failure?: Failure, drill?: DrillResult[], exam?: {summary: string, isOpen: boolean}}} Ending
 * @typedef {{now: string, isActive: boolean, detail: string | null, allowed: string[], lab: Lab | null,
 *   status: "ready" | "locked" | {busy?: string, waiting?: string, trouble?: Failure},
 *   checks: {report: Report, pending: boolean[]} | null, question: {says: string, choices: string[]} | null,
 *   timeline: string[], help: LabText[], passed: Report | null, drill: Drill | null, exam: Exam | null,
 *   class: {isHandUp: boolean, place: number | null, isCutOff: boolean, messages: string[]} | null,
 *   ending: Ending | null, terminals: number[], isWatched: boolean, isClosed: boolean}} State
 */

/** Gives the reply, or nothing once the page has said why there is none. @param {unknown} command */
export async function send(command) {
  /** @type {any} */
  let reply;
  await attempt(find("#notice"), async () => (reply = await post("commands", command)));
  return reply;
}

/** @param {Failure} failure */
export const inWords = ({ cause, hints }) => [cause, ...hints].join(": ");

/** What podlab is waiting for, or why it cannot judge. @param {State} state */
export function statusOf({ status, detail }) {
  if (status === "ready") return "";
  if (status === "locked") return "The instructor has locked this lab.";
  if (status.trouble) return `${inWords(status.trouble)}. That is no mistake of yours.`;
  return `${status.busy ?? status.waiting}… ${detail ?? ""}`;
}
