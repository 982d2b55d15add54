// Buttons, dialogs, the keyboard focus, and watching for new data.
const POLL_MILLISECONDS = 1500;
let focusKey = null;
let pressed = {}; // The button that is to keep the focus, and its card.
let panelOpener = null;
let wasOffline = false;
let dialogLink = null;

const panel = () => document.getElementById("panel");
// A frame is on screen a little after it is handed over, and later still if other work takes the processor.
const afterPaint = (then) => requestAnimationFrame(() => setTimeout(then, 50));

const fetchJson = (url) => fetch(url).then((answer) => answer.json()).catch(() => null);
const isSameChart = (link, other) => thatRedraw("redrawsChart", link) === thatRedraw("redrawsChart", other);

// New data can change the default view, exercise, axis or colours. The page then stays as it was, and says so in its link.
function holdPlace(state) {
  if (!state.place || !shown.place || state.version === shown.version) return false;
  const { colours, ...place } = shown.place;
  const hasMoved = ([name, value]) => state.place[name] !== value && !currentParameters().has(name);
  const held = Object.fromEntries(isSameChart(shown.link, state.link) ? Object.entries(place).filter(hasMoved) : []);
  const isSameGrouping = new URLSearchParams(shown.link).get("group") === currentParameters().get("group");
  if (colours && isSameGrouping && !keepsColours(colours, state.place.colours ?? "")) held.colours = colours;
  return changeLink(held, { quietly: true });
}

// Each colour has its place in the text, with dashes where no group has it.
const keepsColours = (before, now) => [...before].every((letter, index) => letter === "-" || letter === now[index]);

callbacks.show = (state) => {
  if (holdPlace(state)) return;
  shown = state;
  document.title = `${state.title} · ScoreBench`;
  for (const [name, isOn] of Object.entries(state.classes ?? {})) document.body.classList.toggle(name, isOn);
  if (state.values) showButtons(state.values);
  if (state.offered) showOffered(state.offered);
  const finish = () => {
    if (shown !== state) return;
    document.body.classList.remove("busy");
    document.body.classList.add("drawn");
    // The chart is what people wait for, so the rest follows its paint.
    afterPaint(() => {
      if (shown !== state) return;
      if (state.values) showFields();
      for (const [id, children] of Object.entries(state.texts ?? {})) setProps(id, { children });
      announce("table-link");
    });
  };
  if (!state.figure) return finish();
  redraw();
  afterDrawing(finish);
};

async function watchData() {
  if (announced && !document.hidden) {
    const health = await fetchJson(document.body.dataset.health);
    document.getElementById("offline").hidden = health !== null;
    wasOffline ||= health === null;
    const isWaiting = document.querySelector('[data-dash-is-loading="true"]');
    const isBehind = wasOffline || health.data_version !== shown.version || !isSameChart(shown.link, location.search);
    if (health && isBehind && !isWaiting) await catchUp();
  }
  setTimeout(watchData, POLL_MILLISECONDS);
}

// The place is settled before anything is drawn, so that nothing shows in the wrong one meanwhile.
async function catchUp() {
  const link = location.search;
  const state = await fetchJson(document.body.dataset.place + link);
  if (link !== location.search) return;
  wasOffline = false;
  if (state) holdPlace({ ...state, link });
  followLink({ dataChanged: true });
}

// A dialog is filled from the store that is named after it. What it held for another link goes at once.
function fillDialog({ id }) {
  if (dialogLink !== location.search && id === "share") setProps("snippets", { children: "Loading…" });
  dialogLink = location.search;
  announce(`${id}-link`);
}

function openDialog(dialog) {
  dialogLink = null;
  fillDialog(dialog);
  dialog.showModal();
}

async function copySnippet(button) {
  const snippet = button.parentElement.querySelector("code");
  getSelection().selectAllChildren(snippet);
  const copied = await navigator.clipboard?.writeText(snippet.textContent).then(() => true, () => false);
  button.dataset.result = copied ? "Copied" : "Press Ctrl+C";
  setTimeout(() => delete button.dataset.result, 2000);
}

// A button may write out a value that already holds, or drop a bad one. Neither takes the meaning from another.
function withCleared(changes) {
  const isNew = (name) => changes[name] !== shown.values?.[name] && !shown.repairs?.[name];
  const cleared = Object.keys(changes).filter(isNew).flatMap((name) => PARAMETERS[name]?.clears ?? []);
  return { ...Object.fromEntries(cleared.map((name) => [name, ""])), ...changes };
}

function followAction(button) {
  const changes = JSON.parse(button.dataset.change);
  const opensPanel = changes.candidate && !panel().contains(button);
  if (opensPanel) panelOpener = button.dataset.focus;
  focusKey = opensPanel ? "close" : changes.candidate === "" ? panelOpener : button.dataset.focus;
  pressed = focusKey === button.dataset.focus ? { button, card: button.closest(".card") } : {};
  if (opensPanel) button.blur();
  if (changes.exercise) scrollTo(0, 0);
  if (!changeLink(withCleared(changes))) restoreFocus();
}

// Dash replaces a button, which drops the focus, or reuses it as another. If it is gone or disabled, its card takes the focus.
function restoreFocus() {
  if (!focusKey || ![document.body, pressed.button, pressed.card].includes(document.activeElement)) return;
  const selector = `[data-focus="${CSS.escape(focusKey)}"]:enabled`;
  if (document.activeElement.matches(selector)) return;
  const button = document.querySelector(selector);
  if (!button && pressed.card) pressed.card.tabIndex = -1;
  (button ?? pressed.card)?.focus({ preventScroll: true });
}

function closePopoversAwayFrom(target) {
  for (const popover of document.querySelectorAll(".popover[open]")) {
    if (target.isConnected && !popover.contains(target)) popover.open = false;
  }
}

document.addEventListener("focusin", ({ target }) => closePopoversAwayFrom(target));
document.addEventListener("click", ({ target }) => {
  focusKey = null;
  pressed = {};
  closePopoversAwayFrom(target);
  if (target instanceof HTMLDialogElement) return target.close();
  const button = target.closest("button");
  if (!button) return;
  if (button.id === "theme") changeLink({ theme: currentVisit().dark ? "light" : "dark" });
  else if ("parameter" in button.dataset) pressControl(button);
  else if ("change" in button.dataset) followAction(button);
  else if ("open" in button.dataset) openDialog(document.getElementById(button.dataset.open));
  else if ("close" in button.dataset) button.closest("dialog").close();
  else if ("copy" in button.dataset) copySnippet(button);
  if ("leadsTo" in button.dataset) entryOf(button.dataset.leadsTo).focus();
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || document.querySelector("dialog[open]")) return;
  const popover = document.querySelector(".popover[open]");
  if (popover) {
    popover.open = false;
    popover.querySelector("summary").focus();
  } else {
    panel()?.querySelector('[data-focus="close"]')?.click();
  }
});

document.addEventListener("linkchange", () => document.querySelectorAll("dialog[open]").forEach(fillDialog));

// Going back closes the panel as its own button does.
addEventListener("popstate", () => {
  if (panel()?.contains(document.activeElement) && !currentParameters().has("candidate")) focusKey = panelOpener;
});

new MutationObserver(restoreFocus).observe(document.body, { childList: true, subtree: true, attributeFilter: ["disabled", "data-focus"] });
watchData();
