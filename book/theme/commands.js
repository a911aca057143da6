// Shows the explanation that podlab put on each piece of a kubectl command.
"use strict";

(() => {
  const GAP = 8;
  const bubble = document.createElement("div");
  bubble.id = "explanation";
  bubble.setAttribute("role", "status");
  document.body.append(bubble);

  /** @type {HTMLElement | null} */
  let shown = null;

  function hide() {
    shown?.setAttribute("aria-expanded", "false");
    shown = null;
    bubble.replaceChildren();
  }

  /** @param {string} tag @param {string} text */
  function element(tag, text) {
    return Object.assign(document.createElement(tag), { textContent: text });
  }

  /** @param {HTMLElement} piece */
  function show(piece) {
    hide();
    shown = piece;
    piece.setAttribute("aria-expanded", "true");
    const { role = "", meaning = "" } = piece.dataset;
    const parts = meaning.split("`").map((text, index) => (index % 2 ? element("code", text) : text));
    bubble.append(element("b", role), ...parts);
    const place = piece.getBoundingClientRect();
    const rightmost = document.documentElement.clientWidth - bubble.offsetWidth - GAP;
    const fitsBelow = place.bottom + GAP + bubble.offsetHeight <= innerHeight;
    bubble.style.left = `${scrollX + Math.max(GAP, Math.min(place.left, rightmost))}px`;
    bubble.style.top = `${scrollY + (fitsBelow ? place.bottom + GAP : place.top - GAP - bubble.offsetHeight)}px`;
  }

  /** A command is one tab stop, and the arrow keys move within it. @param {HTMLElement[]} pieces */
  function activate(pieces) {
    pieces.forEach((piece, index) => {
      const toggle = () => (shown === piece ? hide() : show(piece));
      piece.tabIndex = index === 0 ? 0 : -1;
      piece.setAttribute("role", "button");
      piece.setAttribute("aria-expanded", "false");
      piece.addEventListener("click", toggle);
      piece.addEventListener("keydown", (event) => {
        if (event.altKey || event.ctrlKey || event.metaKey) return;
        if (event.key === "Enter" || event.key === " ") {
          toggle();
        } else if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
          const next = pieces[index + (event.key === "ArrowLeft" ? -1 : 1)] ?? piece;
          next.focus();
          show(next);
        } else {
          return;
        }
        event.preventDefault();
        // mdBook turns the page on an arrow key.
        event.stopPropagation();
      });
    });
  }

  /** @param {ParentNode} text */
  function activateAll(text) {
    for (const command of text.querySelectorAll("code.command")) activate([...command.querySelectorAll("span")].filter((span) => span.matches(".piece")));
  }

  activateAll(document);
  // The workspace sends this for each text that it adds to its page.
  document.addEventListener("podlab-text", (event) => event instanceof CustomEvent && activateAll(event.detail));
  document.addEventListener("click", ({ target }) => {
    if (target instanceof Element && !target.closest(".piece, #explanation")) hide();
  });
  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape" || key === "Tab") hide();
  });
  addEventListener("resize", hide);
})();
