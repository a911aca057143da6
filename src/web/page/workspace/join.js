// Joining a class by its link. The learner's token stays in this browser, so that they keep their place.

import { attempt, onSubmit } from "../common/controls.js";
import { el, find, show } from "../common/dom.js";
import { keepKey, key, post } from "../common/server.js";

/** @typedef {{secret: string, name: string, token: string}} Member */

const MEMBER_ITEM = "member";
const TOKEN_BYTES = 32;

const newToken = () =>
  [...crypto.getRandomValues(new Uint8Array(TOKEN_BYTES))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/** Whoever last joined here is offered their place. The computer may have changed hands, so they are asked. @type {(secret: string, last: Member | null) => Promise<Member>} */
function askWho(secret, last) {
  // Drawn once, so that a join whose answer was lost enrols no twin.
  const token = newToken();
  find("#joining").hidden = false;
  find("#return").hidden = !last;
  show(find("#return"), [
    last && el("button", { class: "main" }, "Go on as ", el("bdi", {}, last.name)),
    el("p", { class: "faint" }, "If that is not you, join below."),
  ]);
  find(last ? "#return button" : "#join input").focus();
  return new Promise((resolve) =>
    onSubmit(async ({ id }, fields) => {
      if (id === "return" && last) resolve(last);
      if (id !== "join") return;
      const joining = { secret, name: String(fields.get("name")), token };
      if (await attempt(find("#notice"), () => post("join", joining))) resolve(joining);
    }),
  );
}

/** Returns once the page has the learner's key, or has no way to one. */
export async function join() {
  const secret = new URLSearchParams(location.hash.slice(1)).get("join");
  /** @type {Member | null} */
  const last = JSON.parse(localStorage.getItem(MEMBER_ITEM) ?? "null");
  if (!secret) return keepKey(key() || (last?.token ?? ""));
  show(find("#link"), []);
  const member = await askWho(secret, last?.secret === secret ? last : null);
  localStorage.setItem(MEMBER_ITEM, JSON.stringify(member));
  keepKey(member.token);
  history.replaceState(null, "", location.pathname);
  find("#joining").hidden = true;
}
