// Sorting a table of table.py, and reading it for saving.

const valueOf = (cell) => cell.dataset.value ?? cell.textContent;

/** Blanks go last, whichever way the rest runs. */
function sortBy(head) {
  const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of head.parentNode.cells) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const body = head.closest("table").tBodies[0];
  const { compare } = new Intl.Collator("en", { numeric: true });
  const rows = [...body.rows].map((row) => ({ row, value: valueOf(row.cells[head.cellIndex]) }));
  rows.sort(({ value: one }, { value: other }) => !one - !other || sign * (one - other || compare(one, other)));
  for (const { row } of rows) body.append(row);
}

/** The heads, then each row in its present order. A range is two cells. */
function savedRows(table) {
  const heads = [...table.tHead.rows[0].cells].map((head) => (head.hidden ? [] : JSON.parse(head.dataset.savedAs)));
  const values = (cell) => [valueOf(cell), cell.dataset.high ?? ""].slice(0, heads[cell.cellIndex].length);
  return [heads.flat(), ...[...table.tBodies[0].rows].map((row) => [...row.cells].flatMap(values))];
}

function setUpTable(figure) {
  for (const head of figure.querySelectorAll(".sortable th")) {
    head.tabIndex = 0;
    head.addEventListener("click", () => sortBy(head));
    head.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      sortBy(head);
    });
  }
  offerCsv(figure, () => savedRows(figure.querySelector("table")));
}
