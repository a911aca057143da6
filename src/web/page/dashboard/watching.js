// A learner's terminal, for as long as the instructor asks to see it.

import { find, show } from "../common/dom.js";
import { pauseBeforeRetry, read, reason } from "../common/server.js";

/** @type {AbortController | null} */
let watching = null;

export function stopWatching() {
  watching?.abort();
  watching = null;
  find("#watch").ariaPressed = "false";
  find("#watched").hidden = true;
  show(find("#watched"), []);
}

/** @param {number} learner */
export async function toggleWatching(learner) {
  if (watching) return stopWatching();
  const own = (watching = new AbortController());
  find("#watch").ariaPressed = "true";
  find("#watched").hidden = false;
  const showText = (/** @type {string} */ text) => watching === own && show(find("#watched"), [text]);
  const onFrame = (/** @type {import("../types.js").Watched | null} */ frame) =>
    showText(frame?.text ?? "No terminal is open.");
  // The server may be restarting, and the learner's page may come back after this one.
  while (watching === own) {
    const connection = new AbortController();
    own.signal.onabort = () => connection.abort();
    await read(`terminals/${learner}`, onFrame, connection).catch((error) => showText(`Not shown: ${reason(error)}.`));
    await pauseBeforeRetry();
  }
}
