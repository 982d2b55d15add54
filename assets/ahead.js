// Asks for the chart behind a button while the pointer or the focus rests on it, so that a press need not wait.
const REST_MILLISECONDS = 60;
let ahead = null; // the visit that was asked for, its answer once that has come, and whether it was pressed meanwhile
let resting = null;

const forgetAhead = () => (ahead = null);
const isAwaited = (id) => document.getElementById(id).dataset.dashIsLoading;

function askAhead(button) {
  // One at a time, so that a pointer which crosses the toolbar does not queue up work for the server.
  if (!canPress(button) || document.body.classList.contains("busy") || isAwaited("ahead-mark")) return;
  const query = queryWith(plannedChanges(button.dataset.parameter, valueOfPress(button)));
  const link = query && `?${query}`;
  if (link !== ahead?.visit.link && !isSameChart(link, location.search)) ahead = { visit: announce("ahead-link", link) };
}

callbacks.keepAhead = (answer) => {
  if (answer.visit.at !== ahead?.visit.at) return;
  ahead.answer = answer;
  if (ahead.isPressed) showAhead();
};

// Says whether the chart of the link as it now is will come from what was asked ahead.
function takeAhead() {
  const fits = ahead && Object.entries(currentVisit()).every(([name, value]) => ahead.visit[name] === value);
  // An answer that is on its way would land on top of this one, and only a new request makes Dash drop it.
  if (!fits || isAwaited("heading")) return false;
  ahead.isPressed = true;
  if (ahead.answer) showAhead();
  return true;
}

function showAhead() {
  const { parts, state } = ahead.answer;
  forgetAhead();
  for (const [id, children] of Object.entries(parts)) setProps(id, { children });
  queueMicrotask(() => callbacks.show(state)); // after React has put them in, as they can change the graph's box
}

function restOn({ target }) {
  clearTimeout(resting);
  const button = target.closest?.(".dashboard button[data-parameter]");
  if (button) resting = setTimeout(askAhead, REST_MILLISECONDS, button);
}

document.addEventListener("pointerover", restOn);
document.addEventListener("focusin", restOn);
document.addEventListener("linkchange", () => clearTimeout(resting));
