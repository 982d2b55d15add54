// The link is the page's only state. Everything that changes a view goes through changeLink.
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const narrowScreen = matchMedia("(max-width: 560px)");
const isEmbed = document.body.dataset.page === "embed";
const callbacks = ((window.dash_clientside ??= {}).scorebench = {});

const PARAMETERS = JSON.parse(document.getElementById("parameters").textContent); // from dashboard/link.py
let announced = null;

const setProps = (id, props) => window.dash_clientside.set_props(id, props);
const currentParameters = () => new URLSearchParams(location.search);

function currentVisit() {
  const theme = currentParameters().get("theme")?.toLowerCase();
  const dark = theme === "dark" || (theme !== "light" && systemDark.matches);
  return { link: location.search, dark, narrow: narrowScreen.matches };
}

function graphSize() {
  const box = document.getElementById("graph-box");
  return box && [Math.max(box.clientWidth, 100), Math.max(box.clientHeight, 100)];
}

function announce(store, link = location.search) {
  if (store === "chart-link") forgetAhead();
  // The time makes the same link count as news when the data behind it has changed.
  const visit = { ...currentVisit(), link, size: graphSize(), at: performance.now() };
  setProps(store, { data: visit });
  return visit;
}

// A name that is no parameter may be a typo, which the chart's answer points out.
function thatRedraw(part, link = location.search) {
  return JSON.stringify([...new URLSearchParams(link)].filter(([name]) => PARAMETERS[name]?.[part] ?? part !== "redrawsPanel"));
}

function followLink({ dataChanged = false } = {}) {
  const visit = currentVisit();
  document.documentElement.dataset.theme = visit.dark ? "dark" : "light";
  for (const anchor of document.querySelectorAll("[data-keeps-link]")) anchor.search = location.search;
  if (!announced) return;

  const now = {
    chart: thatRedraw("redrawsChart") + visit.dark + visit.narrow,
    table: thatRedraw("redrawsTable"),
    panel: currentParameters().get("candidate") ? thatRedraw("redrawsPanel") : undefined,
  };
  if (dataChanged || now.chart !== announced.chart) {
    if (!dataChanged) document.body.classList.add("busy");
    if (dataChanged || !takeAhead()) announce("chart-link"); // the table follows once the chart is painted
  } else if (now.table !== announced.table) {
    announce("table-link");
  }
  if (now.panel !== announced.panel || (dataChanged && (now.panel || panel()?.hasChildNodes()))) announce("panel-link");
  announced = now;
  document.dispatchEvent(new Event("linkchange"));
}

function queryWith(changes) {
  const parameters = currentParameters();
  for (const [name, values] of Object.entries(changes)) {
    const given = [values].flat().filter(Boolean);
    if (given.join("\0") === parameters.getAll(name).join("\0")) continue;
    parameters.delete(name);
    for (const value of given) parameters.append(name, value);
  }
  return parameters.toString();
}

// A quiet change adds nothing to the history. A frame shares its host's, so an embed is always quiet.
function changeLink(changes, { quietly = isEmbed } = {}) {
  const query = queryWith(changes);
  if (query === currentParameters().toString()) return false;
  history[quietly ? "replaceState" : "pushState"](null, "", query ? `?${query}` : location.pathname);
  followLink();
  return true;
}

callbacks.start = () => {
  announced = {};
  followLink();
};

addEventListener("popstate", () => followLink());
systemDark.addEventListener("change", () => followLink());
narrowScreen.addEventListener("change", () => followLink());
followLink();
