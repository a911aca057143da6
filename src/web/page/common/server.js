// A page's side of its server's routes.

const RETRY_MS = 1000;
/** The server sends a frame every 5 s. */
const SILENCE_MS = 12000;

// The key leaves the address bar at once, since that may be on a projector.
const given = new URLSearchParams(location.hash.slice(1)).get("key");
if (given) {
  keepKey(given);
  history.replaceState(null, "", location.pathname + location.search);
}
addEventListener("hashchange", () => location.hash.startsWith("#key=") && location.reload());

export const key = () => sessionStorage.getItem("key") ?? "";

/** @param {string} text */
export function keepKey(text) {
  sessionStorage.setItem("key", text);
}

export class Refusal extends Error {
  status = 0;
}

/** @type {(route: string, options?: RequestInit) => Promise<Response>} */
export async function ask(route, options = {}) {
  const headers = { authorization: `Bearer ${key()}` };
  const response = await fetch(`v1/${route}`, { ...options, headers });
  if (response.ok) return response;
  const { error, hints } = await response.json();
  throw Object.assign(new Refusal([error, ...hints].join(": ")), { status: response.status });
}

/** Gives the answer's JSON. @type {(route: string, body: unknown) => Promise<any>} */
export const post = async (route, body) => (await ask(route, { method: "POST", body: JSON.stringify(body) })).json();

/** @param {unknown} error */
export const reason = (error) => (error instanceof Refusal ? error.message : "the server cannot be reached");

/** @param {(frame: any) => void} onFrame */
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
 * Follows the server for as long as the page is open. The first frame of each connection is whole.
 * @param {(frame: any) => void} onFrame
 * @param {(why: string) => void} onLoss
 */
export async function follow(onFrame, onLoss) {
  for (;;) {
    const error = await read(onFrame).catch((/** @type {unknown} */ thrown) => thrown);
    onLoss(error instanceof Refusal ? `Refused: ${error.message}` : "Connection lost. Reconnecting…");
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
