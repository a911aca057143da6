// Names each cell's column, for a screen so narrow that a row is shown as a list.
"use strict";

for (const table of document.querySelectorAll("table")) {
  const [head, ...rows] = table.rows;
  for (const cell of rows.flatMap((row) => [...row.cells])) {
    cell.dataset.column = head.cells[cell.cellIndex]?.textContent ?? "";
  }
}
