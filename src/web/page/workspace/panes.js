// The bars between panes, which can be dragged, or moved with the arrow keys.

const [LEAST, MOST, STEP] = [15, 85, 4];

/** @param {HTMLElement} bar */
function activate(bar) {
  const [pane, parent] = /** @type {HTMLElement[]} */ ([bar.previousElementSibling, bar.parentElement]);
  const name = `size/${pane.id}`;
  /** As a percentage of the parent. @param {number} wanted */
  const resize = (wanted) => {
    const share = Math.round(Math.max(LEAST, Math.min(wanted, MOST)));
    pane.style.setProperty("--share", `${share}%`);
    localStorage.setItem(name, (bar.ariaValueNow = String(share)));
  };
  Object.assign(bar, { tabIndex: 0, ariaValueMin: LEAST, ariaValueMax: MOST });
  resize(Number(localStorage.getItem(name)) || Number(bar.dataset.share));

  bar.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    bar.setPointerCapture(event.pointerId);
  });
  bar.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    if (!bar.hasPointerCapture(pointerId)) return;
    const { left, top, width, height } = parent.getBoundingClientRect();
    const isRow = getComputedStyle(parent).flexDirection === "row";
    resize(100 * (isRow ? (clientX - left) / width : (clientY - top) / height));
  });
  bar.addEventListener("keydown", (event) => {
    const change = { ArrowLeft: -STEP, ArrowUp: -STEP, ArrowRight: STEP, ArrowDown: STEP }[event.key];
    if (!change) return;
    event.preventDefault();
    resize(Number(bar.ariaValueNow) + change);
  });
}

for (const bar of document.querySelectorAll("[role=separator]")) if (bar instanceof HTMLElement) activate(bar);
