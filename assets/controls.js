// Keeps the controls and the link in step. The server says what each control shows.
let shown = {};
const entries = {}; // For each text box: its text, what of it awaits an answer, and its error.
const MOST_WAIT_MILLISECONDS = 30_000;

const controlsOf = (tag) => document.querySelectorAll(`${tag}[data-parameter]`);
const entryOf = (parameter) => document.getElementById(JSON.stringify({ parameter }));

function plannedChanges(parameter, value) {
  const usual = shown.defaults[parameter];
  // A switch that is on by default needs a 0 to be off.
  const written = value === usual ? "" : usual === "1" && !value ? "0" : value;
  // A spend has a unit, so neither new data nor another exercise may bring another axis with it.
  const isSpend = ["budget", "xmin", "xmax"].includes(parameter) && written;
  const carriesBudget = ["scope", "exercise", "view"].includes(parameter) && currentParameters().has("budget");
  const unit = isSpend || carriesBudget ? { x: currentParameters().get("x") ?? shown.values.x } : {};
  // The scope is no parameter: all that it changes is implied.
  const cleared = PARAMETERS[parameter]?.clears.map((name) => [name, ""]);
  const own = cleared && { ...Object.fromEntries(cleared), [parameter]: written };
  const mayChangeView = PARAMETERS[parameter]?.redrawsChart && !["view", "exercise"].some((name) => currentParameters().has(name));
  const kept = mayChangeView ? shown.kept : {};
  return { ...shown.repairs, ...kept, ...unit, ...own, ...shown.implied[parameter]?.[value] };
}

// The link's bad values go with the first change, and only with that one.
function changesFor(parameter, value) {
  const changes = plannedChanges(parameter, value);
  shown.repairs = {};
  return changes;
}

function showButtons(values) {
  for (const button of controlsOf("button")) {
    const { parameter } = button.dataset;
    if (!(parameter in values)) continue;
    button.setAttribute(button.role === "switch" ? "aria-checked" : "aria-pressed", values[parameter] === button.value);
    if (parameter in shown.options) button.hidden = shown.options[parameter].every(([value]) => value !== button.value);
  }
}

function showOffered(offered) {
  for (const [parameter, isOffered] of Object.entries(offered)) {
    for (const control of document.querySelectorAll(`.field-${parameter}`)) control.hidden = !isOffered;
  }
}

const canPress = (button) => shown.values && button.ariaPressed !== "true";
const valueOfPress = (button) => (button.ariaChecked === "true" ? "" : button.value);

function pressControl(button) {
  if (!canPress(button)) return;
  const value = valueOfPress(button);
  showButtons({ [button.dataset.parameter]: value });
  changeLink(changesFor(button.dataset.parameter, value));
}

// Only what differs is touched, so that new data never closes an open menu or interrupts typing.
function showFields() {
  for (const menu of controlsOf("select")) if (menu.dataset.parameter in shown.options) showMenu(menu, shown);
  for (const box of document.querySelectorAll("[data-picker]:not([hidden])")) showPicker(box, shown);
  for (const [parameter, value] of Object.entries(shown.values)) {
    if (Array.isArray(value)) showChips(parameter, value);
    if (entryOf(parameter)) showEntry(parameter, value);
  }
}

// A refused text stays in its box with the cause, and the link goes back to what it was.
function showEntry(parameter, value) {
  const entry = (entries[parameter] ??= { text: "" });
  const given = new URLSearchParams(shown.link).getAll(parameter);
  if (entry.sent && given.join("\0") === entry.sent.join("\0")) {
    entry.sent = null;
    showError(parameter, shown.refused[parameter]);
    if (entry.error) return changeLink({ [parameter]: entry.before }, { quietly: true });
  }
  if (entry.sent || (entry.error && given.join("\0") === entry.before.join("\0"))) return;
  showError(parameter, undefined);
  // A number stays as it was typed, with its unit. A repeating parameter has chips, and its box is free for the next.
  const now = { text: Array.isArray(value) ? "" : given.at(-1) ?? value, placeholder: shown.placeholders[parameter] };
  if (now.text !== entry.text) setProps({ parameter }, { value: now.text });
  if (now.placeholder !== entry.placeholder) setProps({ parameter }, { placeholder: now.placeholder });
  Object.assign(entry, now);
}

function showError(parameter, error) {
  const box = entryOf(parameter);
  entries[parameter].error = error;
  box.ariaInvalid = error ? "true" : null;
  box.ariaDescription = error ?? null;
  box.closest(".field").querySelector(".error").textContent = error ?? "";
}

function showMenu(menu, state) {
  const options = state.options[menu.dataset.parameter];
  const value = state.values[menu.dataset.parameter];
  const content = JSON.stringify(options);
  if (menu.shownContent !== content) {
    menu.shownContent = content;
    menu.replaceChildren();
    for (const [choice, label] of options) menu.add(new Option(label, choice));
    menu.disabled = options.length === 1 && !options[0][0];
  }
  menu.value = value;
}

function showChips(parameter, values) {
  const box = document.querySelector(`[data-chips="${parameter}"]`);
  if (!box || box.shownContent === JSON.stringify(values)) return;
  box.shownContent = JSON.stringify(values);
  const chips = values.map((chosen) => {
    const button = Object.assign(document.createElement("button"), { textContent: chosen, ariaLabel: `Remove ${chosen}` });
    button.addEventListener("click", () => {
      box.parentElement.querySelector("select, input").focus();
      changeLink(changesFor(parameter, values.filter((other) => other !== chosen)));
    });
    return button;
  });
  box.replaceChildren(...chips);
}

const withAdded = (parameter, value) => [...new Set([...shown.values[parameter], value])];

document.addEventListener("change", ({ target }) => {
  const { parameter } = target.dataset;
  if (parameter) changeLink(changesFor(parameter, target.value));
});

callbacks.read = () => {
  for (const { id: { parameter }, value } of window.dash_clientside.callback_context.inputs_list[0]) {
    const entry = entries[parameter];
    if (!entry || (value ?? "") === entry.text) continue;
    Object.assign(entry, { text: value ?? "", before: currentParameters().getAll(parameter) });
    showError(parameter, undefined);
    const repeats = Array.isArray(shown.values[parameter]);
    if (changeLink(changesFor(parameter, repeats ? withAdded(parameter, entry.text) : entry.text))) {
      entry.sent = currentParameters().getAll(parameter);
    }
  }
};

// What was sent and then replaced, as by Back, gets no answer.
document.addEventListener("linkchange", () => {
  for (const [parameter, entry] of Object.entries(entries)) {
    if (entry.sent?.join("\0") !== currentParameters().getAll(parameter).join("\0")) entry.sent = null;
  }
});

const isCatchingUp = () =>
  document.body.classList.contains("busy") ||
  Object.entries(entries).some(([parameter, { sent, text }]) => sent || entryOf(parameter).value !== text);

// A click on a download is also what ends the typing, so the file waits until the page has caught up.
document.addEventListener("click", async (event) => {
  const clicked = event.target.closest(":is(#downloads, .data-links) a");
  if (!clicked) return;
  clicked.search = shown.query;
  if (!isCatchingUp()) return;
  event.preventDefault();
  const name = clicked.textContent;
  const deadline = performance.now() + MOST_WAIT_MILLISECONDS;
  while (isCatchingUp()) {
    if (performance.now() > deadline) return;
    await new Promise((later) => setTimeout(later, 20));
  }
  const refused = document.querySelector('[aria-invalid="true"]');
  if (refused) return refused.focus();
  [...document.querySelectorAll(":is(#downloads, .data-links) a")].find(({ textContent }) => textContent === name)?.click();
});
