// A table arrives as markup in an attribute of its box, since Dash is slow to mount each cell as a component.

// Only the table is replaced, because Dash may have reused the box and put children of its own there.
function showTable(box, markup = "") {
  if ((box.shownMarkup ?? "") === markup) return false;
  box.shownMarkup = markup;
  const old = box.querySelector(":scope > table");
  const focused = old?.contains(document.activeElement) && document.activeElement.dataset.focus;
  old?.remove();
  box.insertAdjacentHTML("beforeend", markup); // escaped by the server's template
  if (focused) box.querySelector(`[data-focus="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  return true;
}

new MutationObserver((changes) => {
  const changed = changes.filter(({ type }) => type === "attributes").map(({ target }) => target);
  for (const box of [...changed, ...document.querySelectorAll("[data-markup]")]) showTable(box, box.dataset.markup);
}).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-markup"] });
