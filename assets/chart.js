// Drawing the chart, and pointing at it. The server turns a zoom or a dragged line into link parameters.
let pinnedSeries = null;
let latestFigure = null;

const plotlyLoaded = new Promise((done) => {
  if (window.Plotly) done();
  else document.getElementById("plotly")?.addEventListener("load", done);
});

async function drawChart(figure) {
  latestFigure = figure;
  await plotlyLoaded;
  if (figure !== latestFigure) return;
  const graph = document.getElementById("graph");
  const isFirst = !graph.data;
  await Plotly.react(graph, figure.data, { ...figure.layout, ...sizeOf(graph) }, figure.config);
  if (isFirst) followPointer(graph);
  decorateChart();
}

const sizeOf = (graph) => ({ width: Math.max(graph.clientWidth, 100), height: Math.max(graph.clientHeight, 100) });

function followPointer(graph) {
  graph.on("plotly_afterplot", decorateChart);
  graph.on("plotly_doubleclick", () => changeLink({ xmin: "", xmax: "", ymin: "", ymax: "" }));
  graph.on("plotly_click", ({ points: [point] }) => point.customdata && changeLink({ candidate: point.customdata }));
  graph.on("plotly_relayout", (moved) => {
    if (Object.keys(moved).some((key) => /range\[|^shapes\[/.test(key))) announce("gesture", moved);
  });
  new ResizeObserver(() => {
    const size = sizeOf(graph);
    // After the next paint, so that an opening panel does not wait for a large chart.
    if (size.width !== graph.layout.width || size.height !== graph.layout.height) {
      afterPaint(() => Plotly.relayout(graph, sizeOf(graph)));
    }
  }).observe(graph);
}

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
