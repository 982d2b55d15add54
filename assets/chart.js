// Pointing at the chart. dcc.Graph draws it, and the server turns a zoom or a dragged line into link parameters.
const DIMMED = 0.12;
const RESIZE_MILLISECONDS = 100;
let pinnedSeries = null;
let emphasis = { series: null, candidate: currentParameters().get("candidate") };
let hoveredGroup = null;
let drawings = 0;
let isMounted = false;
let watchedPlot = null;
let askedSize = null;
let askedVersion = null;
let resizing = null;
let stretched = null; // the figure on show, if its names were arranged for another height
let untidy = null;

// Draws the server's figure at the size of its box, with one group picked out and the open candidate ringed.
function redraw(change = {}) {
  emphasis = { ...emphasis, ...change };
  const { figure } = shown;
  if (!figure) return;
  drawings += 1;
  // A figure that was asked for only for its size may bring new data, which the open panel must then show too.
  if (askedVersion && askedVersion !== shown.version) {
    askedVersion = null;
    if (emphasis.candidate) announce("panel-link");
  }
  document.querySelector(".plot").style.setProperty("--least-height", `${figure.leastHeight}px`);
  const [width, height] = graphSize();
  const isStretched = !suits(figure, width, height);
  if (isStretched && !mayStretch(figure, width, height)) return askAgain();
  stretched = isStretched ? figure : null;
  if (!isStretched) askedSize = null;
  const entries = [...document.querySelectorAll("[data-series]")];
  if (!entries.some(({ dataset }) => dataset.series === pinnedSeries)) pinnedSeries = null;
  for (const entry of entries) entry.ariaPressed = entry.dataset.series === pinnedSeries;
  const picked = emphasis.series ?? pinnedSeries;
  const opacityOf = (group) => (picked === null || group === `g${picked}` ? 1 : DIMMED);
  const ink = figure.layout.hoverlabel.font.color;
  const isPicked = (trace) => trace.legendgroup === `g${picked}`;
  const data = figure.data.map((trace) => ({
    ...ringed(trace.meta?.isGrey && isPicked(trace) ? inked(trace, ink) : trace, ink),
    opacity: trace.meta?.onDemand && !isPicked(trace) ? 0 : opacityOf(trace.legendgroup),
  }));
  const annotations = figure.layout.annotations.map((words) => (words.name ? { ...words, opacity: opacityOf(words.name) } : words));
  draw({ data, layout: { ...figure.layout, annotations, width, height, meta: drawings } });
}

function draw(figure) {
  if (isMounted) return setProps("graph", { figure });
  // Mounted any earlier, dcc.Graph would fetch a plotly.js of its own.
  if (document.readyState !== "complete") return addEventListener("load", () => draw(figure));
  isMounted = true;
  const graph = window.dash_component_api.getLayout("unmounted-graph").props.data;
  setProps("graph-box", { children: { ...graph, props: { ...graph.props, figure } } });
}

// The server arranges names for one size, and thins long lines for one height.
function suits({ onlyAt, mostHeight }, width, height) {
  return onlyAt ? onlyAt[0] === width && onlyAt[1] === height : height <= (mostHeight ?? Infinity);
}

// A heading or a table that arrives with a figure changes its box's height, and the names mostly still fit.
function mayStretch(figure, width, height) {
  const { onlyAt, mostHeight, leastHeight } = figure;
  if (!onlyAt || leastHeight || figure === untidy || height > (mostHeight ?? Infinity)) return false;
  return onlyAt[0] === width && Math.abs(height / onlyAt[1] - 1) < 0.4;
}

function namesCollide(plot) {
  const frame = plot.getBoundingClientRect();
  const boxes = [...plot.querySelectorAll(".annotation-text, .xtick text")].map((text) => text.getBoundingClientRect());
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom;
  return boxes.some((box, index) => box.width && (box.top < frame.top || boxes.slice(0, index).some((other) => meet(box, other))));
}

function askAgain() {
  const size = graphSize().join(" ");
  if (askedSize !== size) announce("chart-link");
  askedSize = size;
  askedVersion = shown.version;
}

function inked({ line, marker, ...trace }, ink) {
  if (line) return { ...trace, line: { ...line, color: ink, width: line.width + 0.6 } };
  const color = marker.color.map((fill) => (fill === marker.line.color ? ink : fill));
  return { ...trace, marker: { ...marker, color, line: { ...marker.line, color: ink } } };
}

// Drawing the figure again would take the hover text away, so the band is shown in place.
function showBandOf(plot, group) {
  hoveredGroup = group;
  for (const { uid, legendgroup, opacity } of plot.data.filter(({ meta }) => meta?.onDemand)) {
    plot.querySelector(`.trace${uid}`)?.style.setProperty("opacity", legendgroup === group ? 1 : opacity);
  }
}

function ringed(trace, colour) {
  if (!trace.customdata?.includes(emphasis.candidate)) return trace;
  const each = (open, usual) => trace.customdata.map((name, index) => (name === emphasis.candidate ? open : usual(index)));
  const { line, opacity, size } = trace.marker;
  const ring = { color: each(colour, () => line.color), width: each(2.5, () => line.width) };
  return { ...trace, marker: { ...trace.marker, line: ring, opacity: each(1, (i) => opacity[i]), size: each(12, (i) => size[i]) } };
}

// dcc.Graph has no property that says when it has drawn, so each figure is numbered in its layout.meta.
function afterDrawing(then) {
  const plot = document.querySelector(".js-plotly-plot");
  if (plot?.layout?.meta !== drawings) return requestAnimationFrame(() => afterDrawing(then));
  if (plot !== watchedPlot) watch((watchedPlot = plot));
  if (!stretched || !namesCollide(plot)) return then();
  untidy = stretched;
  askAgain();
}

function watch(plot) {
  plot.on("plotly_doubleclick", () => changeLink({ xmin: "", xmax: "", ymin: "", ymax: "" }));
  plot.on("plotly_hover", ({ points: [point] }) => showBandOf(plot, point.data.legendgroup));
  plot.on("plotly_unhover", () => showBandOf(plot, null));
  plot.on("plotly_afterplot", () => showBandOf(plot, hoveredGroup));
  new ResizeObserver(() => {
    const [width, height] = graphSize();
    clearTimeout(resizing);
    // Once the size has settled, so that neither an opening panel nor a dragged window waits for a large chart.
    if (width !== plot.layout.width || height !== plot.layout.height) resizing = setTimeout(resize, RESIZE_MILLISECONDS);
  }).observe(document.getElementById("graph-box"));
}

function resize() {
  redraw();
  afterDrawing(() => {});
}

callbacks.openCandidate = ({ points: [point] }) => {
  if (point.customdata) changeLink({ candidate: point.customdata });
};

callbacks.noteGesture = (moved) => [{ moved, link: shown.link }, null];

callbacks.adjust = (changes) => {
  if (!changeLink(changes)) redraw(); // puts back a line that was dragged nowhere
};

document.addEventListener("linkchange", () => {
  const candidate = currentParameters().get("candidate");
  if (candidate !== emphasis.candidate) afterPaint(() => redraw({ candidate }));
});
document.addEventListener("pointerover", ({ target }) => {
  const series = target.dataset?.series ?? null;
  if (series !== emphasis.series) redraw({ series });
});
document.addEventListener("click", ({ target }) => {
  if (!target.dataset?.series) return;
  pinnedSeries = pinnedSeries === target.dataset.series ? null : target.dataset.series;
  redraw({ series: null });
});
