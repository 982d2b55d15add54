// Pointing at the chart. The server turns a zoom or a dragged line into link parameters.
let pinnedSeries = null;

const plot = () => document.querySelector("#graph .js-plotly-plot");

callbacks.open = (click) => {
  const candidate = click?.points[0]?.customdata;
  if (typeof candidate === "string") changeLink({ candidate });
  // Otherwise a second click on the same point would be no change.
  if (click) setProps("graph", { clickData: null });
};

callbacks.gesture = (moved) => {
  if (Object.keys(moved ?? {}).some((key) => /range\[|^shapes\[/.test(key))) setProps("gesture", { data: moved });
};

callbacks.adjust = (changes) => {
  if (!changeLink(changes)) followLink({ dataChanged: true }); // puts back a line that was dragged nowhere
};

function pickOut(series) {
  for (const trace of document.querySelectorAll("#graph .scatterlayer .trace")) {
    const isOwn = [...trace.classList].some((name) => name.startsWith(`traceg${series}-`));
    trace.classList.toggle("dimmed", series !== null && !isOwn);
  }
  for (const entry of document.querySelectorAll("[data-series]")) {
    entry.setAttribute("aria-pressed", entry.dataset.series === pinnedSeries);
  }
}

function markOpenCandidate() {
  const candidate = currentParameters().get("candidate");
  for (const point of document.querySelectorAll("#graph .point")) {
    point.classList.toggle("open", point.__data__.data === candidate);
  }
}

function whenChartIsDrawn(then) {
  const element = plot();
  if (!element?.on) return requestAnimationFrame(() => whenChartIsDrawn(then));
  if (!element.dataset.watched) {
    element.dataset.watched = "true";
    element.on("plotly_afterplot", decorateChart);
    element.on("plotly_doubleclick", () => changeLink({ xmin: "", xmax: "", ymin: "", ymax: "" }));
  }
  if (element.layout?.meta !== shown.drawing) return requestAnimationFrame(() => whenChartIsDrawn(then));
  decorateChart();
  then();
}

function decorateChart() {
  if (!document.querySelector(`[data-series="${pinnedSeries}"]`)) pinnedSeries = null;
  pickOut(pinnedSeries);
  markOpenCandidate();
}

document.addEventListener("linkchange", markOpenCandidate);
document.addEventListener("pointerover", ({ target, relatedTarget }) => {
  if (target.dataset?.series) pickOut(target.dataset.series);
  else if (relatedTarget?.dataset?.series) pickOut(pinnedSeries);
});
document.addEventListener("click", ({ target }) => {
  if (!target.dataset?.series) return;
  pinnedSeries = pinnedSeries === target.dataset.series ? null : target.dataset.series;
  pickOut(pinnedSeries);
});
