// Makes what mdBook offers to a mouse work by keyboard too.
"use strict";

(() => {
  const main = document.querySelector("main");
  if (!main) return;
  const skip = Object.assign(document.createElement("a"), { id: "skip", href: "#", textContent: "Skip to the text" });
  skip.addEventListener("click", (event) => {
    event.preventDefault();
    main.focus();
  });
  main.tabIndex = -1;
  document.body.prepend(skip);

  for (const control of document.querySelectorAll("#mdbook-sidebar-toggle, .chapter-fold-toggle")) {
    if (!(control instanceof HTMLElement)) continue;
    Object.assign(control, { tabIndex: 0, role: "button", ariaLabel: control.ariaLabel ?? "Show or hide its pages" });
    control.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      control.click();
    });
  }

  // mdBook turns the page on an arrow key, even where that key scrolls something or was meant for a slider.
  for (const part of main.querySelectorAll("figure, pre, .table-wrapper, #node-figure")) {
    if (!(part instanceof HTMLElement)) continue;
    if (part.matches("figure, #node-figure")) part.tabIndex = -1;
    part.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());
  }
})();
