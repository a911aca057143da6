// The room as the server has described it, and what can be worked out from that.

/** @typedef {import("../types.js").ClassLab} Lab */
/** @typedef {import("../types.js").ClassStep} Step */
/** @typedef {import("../types.js").LearnerFrame} Learner */
/** @import {ClassFrame, Frame, StepResult} from "../types.js" */

/** A guided screen is heard from every 20 s. */
const SILENT_AFTER = 120;

export class Room {
  /** @type {ClassFrame} */
  class = { joinCommand: "", joinLink: null, labs: [], messages: [], isShared: false, isJoinable: true, hasEnded: false };
  /** @type {Learner[]} */
  learners = [];
  /** @type {Map<number, Learner>} */
  #known = new Map();
  /** @type {Map<string, Learner[]>} */
  #byName = new Map();
  #clockAhead = 0;

  /** @param {Frame} frame */
  take(frame) {
    this.#clockAhead = Date.now() / 1000 - frame.now;
    this.class = frame.class ?? this.class;
    for (const learner of frame.learners) {
      const before = this.#known.get(learner.number)?.results ?? [];
      learner.results.push(...before.filter(({ lab }) => !learner.results.some((result) => result.lab === lab)));
      this.#known.set(learner.number, learner);
    }
    this.learners = [...this.#known.values()].filter((learner) => !learner.isRemoved);
    this.#byName = Map.groupBy(this.learners, (learner) => learner.name);
  }

  /** By the server's clock. @param {number} time */
  secondsSince(time) {
    return Math.max(0, Math.floor(Date.now() / 1000 - this.#clockAhead - time));
  }

  /** @param {Learner} learner */
  isSilent(learner) {
    return this.secondsSince(learner.heardAt) > SILENT_AFTER;
  }

  /** What tells a learner from a namesake. @param {Learner} learner */
  suffix(learner) {
    return (this.#byName.get(learner.name)?.length ?? 0) > 1 ? ` #${learner.number}` : "";
  }

  /** @param {Lab} lab */
  hasBegun(lab) {
    return this.learners.some(({ results }) => results.some((result) => result.lab === lab.id));
  }

  queue() {
    return this.learners.filter(({ hand }) => hand).sort((a, b) => (a.hand?.ticket ?? 0) - (b.hand?.ticket ?? 0));
  }

  /** @type {(lab: Lab, step: Step) => Learner[]} */
  at(lab, step) {
    return this.learners.filter(({ activity }) => activity?.lab === lab.id && activity.step === step.id);
  }

  /** @param {Learner} learner */
  isLockedOut({ activity }) {
    return this.class.labs.some((lab) => lab.id === activity?.lab && !lab.isOpen);
  }

  /** A question that has not been tried is no failure yet. @param {Learner} learner */
  failing(learner) {
    if (!learner.activity || this.isLockedOut(learner)) return [];
    const { lab, step, checks } = learner.activity;
    const tried = resultOf(learner, lab, step)?.firstAnswers.map(({ position }) => position) ?? [];
    return checks.filter(
      (check) => check.verdict === "fail" && (check.role !== "question" || tried.includes(check.position)),
    );
  }

  /** Each failing check with those who fail it, the commonest first. */
  failures() {
    const all = this.learners.flatMap((learner) =>
      this.failing(learner).map((check) => ({ place: `${learner.activity?.lab} · ${learner.activity?.step}`, check })),
    );
    const groups = Map.groupBy(all, ({ place, check }) => `${place}/${check.position}`);
    return [...groups]
      .sort(([aKey, a], [bKey, b]) => b.length - a.length || aKey.localeCompare(bKey))
      .map(([, group]) => group);
  }
}

/** @type {(learner: Learner, lab: string, step: string) => StepResult | undefined} */
export const resultOf = (learner, lab, step) =>
  learner.results.find((result) => result.lab === lab)?.steps.find(({ id }) => id === step);

/** @type {(learner: Learner, lab: Lab) => boolean} */
export const hasFinished = (learner, lab) =>
  lab.steps.every((step) => typeof resultOf(learner, lab.id, step.id)?.earned === "number");
