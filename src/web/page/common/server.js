// The dashboard's side of the server's routes.

const RETRY_MS = 1000;
/** The server sends a frame every 5 s. */
const SILENCE_MS = 12000;

// The key leaves the address bar at once, since that may be on a projector.
const given = new URLSearchParams(location.hash.slice(1)).get("key");
if (given) {
  sessionStorage.setItem("key", given);
  history.replaceState(null, "", location.pathname + location.search);
}
addEventListener("hashchange", () => location.reload());

class Refusal extends Error {}

/** @type {(route: string, options?: RequestInit) => Promise<Response>} */
export async function ask(route, options = {}) {
  const headers = { authorization: `Bearer ${sessionStorage.getItem("key") ?? ""}` };
  const response = await fetch(`v1/${route}`, { ...options, headers });
  if (response.ok) return response;
  const { error, hints } = await response.json();
  throw new Refusal([error, ...hints].join(": "));
}

/** @param {object} order */
export const send = (order) => ask("orders", { method: "POST", body: JSON.stringify(order) });

/** @param {unknown} error */
export const reason = (error) => (error instanceof Refusal ? error.message : "the server cannot be reached");

/** @param {(frame: import("./room.js").Frame) => void} onFrame */
async function read(onFrame) {
  const stop = new AbortController();
  const giveUpLater = () => setTimeout(() => stop.abort(), SILENCE_MS);
  let [watchdog, rest] = [giveUpLater(), ""];
  const reader = (await ask("feed", { signal: stop.signal })).body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk; (chunk = (await reader?.read())?.value);) {
    clearTimeout(watchdog);
    watchdog = giveUpLater();
    const lines = (rest + chunk).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) onFrame(JSON.parse(line));
  }
}

/**
 * Follows the room for as long as the page is open. The first frame of each connection is whole.
 * @param {(frame: import("./room.js").Frame) => void} onFrame
 * @param {(why: string, isRefused: boolean) => void} onLoss
 */
export async function follow(onFrame, onLoss) {
  for (;;) {
    const error = await read(onFrame).catch((/** @type {unknown} */ thrown) => thrown);
    onLoss(reason(error), error instanceof Refusal);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
