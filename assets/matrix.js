// The matrix of exercises by groups: its markup from the server, its search box, and the arrow keys.
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
let searched = "";

const matrix = () => document.getElementById("matrix");

callbacks.showMatrix = (state) => {
  document.getElementById("matrix-card").hidden = !state;
  if (!state) return;
  for (const parameter of Object.keys(state.options)) showMenu(document.querySelector(`select[data-parameter="${parameter}"]`), state);
  showSearch();
  const box = matrix();
  box.classList.toggle("long", state.isLong);
  if (!showTable(box, state.markup.trim())) return;
  if (!box.contains(document.activeElement)) box.querySelector("button")?.setAttribute("tabindex", 0);
  markOpenCell();
};

// The box follows the link and not the server's answer, which would overwrite what was typed since.
function showSearch() {
  const wanted = currentParameters().get("find") ?? "";
  if (wanted !== searched) setProps("find", { value: (searched = wanted) });
}

callbacks.find = (text) => {
  if ((text ?? "") === searched) return;
  const isRefining = searched !== "";
  searched = text ?? "";
  changeLink(changesFor("find", searched), { quietly: isRefining });
};

function markOpenCell() {
  const candidate = currentParameters().get("candidate");
  const key = candidate && (panelOpener ?? `cell ${candidate}`);
  matrix()?.querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (key) matrix()?.querySelector(`[data-focus="${CSS.escape(key)}"]`)?.setAttribute("aria-current", true);
}

document.addEventListener("linkchange", () => {
  if (matrix()) showSearch();
  markOpenCell();
});

document.addEventListener("focusin", ({ target }) => {
  if (!target.matches("#matrix button")) return;
  matrix().querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
  target.tabIndex = 0;
});

document.addEventListener("keydown", (event) => {
  if (!(event.key in STEPS) || event.altKey || event.metaKey || !event.target.matches("#matrix button")) return;
  event.preventDefault();
  const [down, across] = STEPS[event.key];
  const cell = event.target.parentElement;
  const cells = [...(cell.closest("table").rows[cell.parentElement.rowIndex + down]?.cells ?? [])];
  const ahead = across < 0 ? cells.slice(0, cell.cellIndex).reverse() : cells.slice(cell.cellIndex + across);
  ahead.find((other) => other.querySelector("button"))?.querySelector("button").focus();
});
