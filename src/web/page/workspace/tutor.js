// How to ask something of the learner's tutor, and how to show its trouble.

import { attempt, offerButton } from "../common/controls.js";
import { find, words } from "../common/dom.js";
import { inWords, post } from "../common/server.js";

/** @import {Command, PageReply, Screen} from "../types.js" */
/**
 * The reply that has this one key.
 * @template {string} Kind
 * @typedef {Extract<PageReply, Record<Kind, unknown>>} ReplyOf
 */

/** @type {(command: Command) => Promise<any>} */
export const askTutor = (command) => post("commands", command);

/** Gives the reply, or nothing once the page has said why there is none. @param {Command} command */
export async function send(command) {
  /** @type {any} */
  let reply;
  await attempt(find("#notice"), async () => (reply = await askTutor(command)));
  return reply;
}

/** What podlab is waiting for, or why it cannot judge and what can be done about that. @param {Screen} screen */
export const statusOf = ({ waiting, trouble }) =>
  trouble ? [...words(`${inWords(trouble)}. `), ...trouble.offers.map(offerButton)] : words(waiting ?? "");
