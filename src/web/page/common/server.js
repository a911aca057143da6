// A page's side of its server's routes.

/** @import {Failure, Offer} from "../types.js" */

const RETRY_MS = 1000;
/** The version of the routes, which the page's HTML names. */
const ROUTES = document.documentElement.dataset.routes;
/** The server sends a frame every 5 s. */
const SILENCE_MS = 12000;

/** A class serves two pages, each with a key of its own. */
const KEY_ITEM = `key ${location.pathname}`;

// The key leaves the address bar at once, since that may be on a projector.
const given = new URLSearchParams(location.hash.slice(1)).get("key");
if (given) {
  keepKey(given);
  history.replaceState(null, "", location.pathname + location.search);
}
addEventListener("hashchange", () => /^#(key|join)=/.test(location.hash) && location.reload());

export const key = () => sessionStorage.getItem(KEY_ITEM) ?? "";

/** @param {string} text */
export function keepKey(text) {
  sessionStorage.setItem(KEY_ITEM, text);
}

export class Refusal extends Error {
  status = 0;
  /** @type {Offer[]} */
  offers = [];
}

/** @param {Failure} failure */
export const inWords = ({ error, hints }) => [error, ...hints].join(": ");

/** @type {(route: string, options?: RequestInit) => Promise<Response>} */
export async function ask(route, options = {}) {
  const headers = { authorization: `Bearer ${key()}` };
  const response = await fetch(`${ROUTES}/${route}`, { ...options, headers });
  if (response.ok) return response;
  /** @type {Failure} */
  const failure = await response.json();
  throw Object.assign(new Refusal(inWords(failure)), { status: response.status, offers: failure.offers });
}

/** Gives the answer's JSON. @type {(route: string, body: unknown) => Promise<any>} */
export const post = async (route, body) => (await ask(route, { method: "POST", body: JSON.stringify(body) })).json();

/** @param {unknown} error */
export const reason = (error) => (error instanceof Refusal ? error.message : "the server cannot be reached");

/**
 * Reads a feed until it ends, or until `stop` is aborted.
 * @type {(route: string, onFrame: (frame: any) => void, stop?: AbortController) => Promise<void>}
 */
export async function read(route, onFrame, stop = new AbortController()) {
  const giveUpLater = () => setTimeout(() => stop.abort(), SILENCE_MS);
  let watchdog = giveUpLater();
  let rest = "";
  const reader = (await ask(route, { signal: stop.signal })).body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk; (chunk = (await reader?.read())?.value);) {
    clearTimeout(watchdog);
    watchdog = giveUpLater();
    const lines = (rest + chunk).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) onFrame(JSON.parse(line));
  }
}

export const pauseBeforeRetry = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));

/**
 * Follows the server for as long as the page is open. The first frame of each connection is whole.
 * @param {(frame: any) => void} onFrame
 * @param {(why: string) => void} onLoss
 */
export async function follow(onFrame, onLoss) {
  for (;;) {
    const error = await read("feed", onFrame).catch((/** @type {unknown} */ thrown) => thrown);
    onLoss(error instanceof Refusal ? `Refused: ${error.message}` : "Connection lost. Reconnecting…");
    await pauseBeforeRetry();
  }
}
