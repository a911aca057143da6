// Buttons and forms that ask something of the server, once for each time that it was meant.

import { el, show } from "./dom.js";
import { Refusal, reason } from "./server.js";

/**
 * A button that carries a request for the server, with a question to ask first if there is one.
 * @type {(label: string, description: string, request: unknown, question?: string) => HTMLButtonElement}
 */
export const requestButton = (label, description, request, question = "") =>
  el(
    "button",
    { type: "button", "aria-label": description, "data-request": JSON.stringify(request), "data-question": question },
    label,
  );

/** @param {import("../types.js").Offer} offer */
export const offerButton = ({ label, command, question }) => requestButton(label, label, command, question ?? "");

/** `send` is given the request of a `requestButton`. @type {(send: (request: any) => void, act: (button: HTMLButtonElement) => void) => void} */
export function onClick(send, act) {
  document.addEventListener("click", (event) => {
    const button = event.target instanceof Element && event.target.closest("button");
    if (!button) return;
    // By a double click's second half, the button has become the next one: Open for Lock, or another learner's Done.
    if (button.ariaDisabled === "true" || (event.detail > 1 && !("repeats" in button.dataset))) {
      return event.preventDefault();
    }
    const { request, question } = button.dataset;
    if (question && !confirm(question)) return;
    if (request) send(JSON.parse(request));
    act(button);
  });
}

/** A form is not sent again while it is on its way. @param {(form: HTMLFormElement, fields: FormData) => Promise<void>} act */
export function onSubmit(act) {
  const underWay = new Set();
  document.addEventListener("submit", async (event) => {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (underWay.has(form)) return;
    underWay.add(form);
    await act(form, new FormData(form)).finally(() => underWay.delete(form));
  });
}

/** Whether it worked. If not, `notice` says why. @type {(notice: Element, work: () => Promise<unknown>) => Promise<boolean>} */
export async function attempt(notice, work) {
  const failure = await work().then(
    () => [],
    (error) => [`That was not done: ${reason(error)}. `, ...(error instanceof Refusal ? error.offers.map(offerButton) : [])],
  );
  show(notice, failure);
  return !failure.length;
}
