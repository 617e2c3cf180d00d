const summary = document.getElementById("summary");

function fitSummary() {
  summary.classList.toggle("long-notes", summary.querySelector("aside")?.offsetHeight > 370);
  const { minHeight } = getComputedStyle(summary);
  for (const step of ["tight", "tighter", "two-traits", "one-trait"]) {
    if (parseFloat(getComputedStyle(summary).height) > parseFloat(minHeight) + 0.5) summary.classList.add(step);
  }
}

// Paper cannot scroll, so a table that is too wide closes up, and then shrinks.
function fitTable(table) {
  const room = () => document.body.clientWidth / table.offsetWidth;
  if (room() < 1) table.classList.add("wide");
  if (room() < 1) table.style.zoom = 0.98 * room();
}

async function plot(frame, look, { data, layout, config }) {
  const graph = frame.querySelector(`.${look}`) ?? frame.appendChild(Object.assign(document.createElement("div"), { className: look }));
  await Plotly.newPlot(graph, data, { ...layout, width: frame.clientWidth, height: frame.clientHeight }, config);
  const place = () => dimlens.placeLabels(graph);
  for (const event of ["plotly_afterplot", "plotly_relayout", "plotly_relayouting"]) graph.on(event, () => requestAnimationFrame(place));
  place();
  return graph;
}

// A figure whose size the user has left open fills its frame. So does one that was set too small to draw.
async function drawEdited(frame, spec) {
  const [width, height] = [frame.clientWidth, frame.clientHeight].map((pixels) => (pixels * 25.4) / 96 || undefined);
  const own = (spec.edits.width || spec.edits.height) && (await dimlens.drawFigure(spec));
  const { svg, cropped } = own?.svg ? own : await dimlens.drawFigure(spec, { font_size: 8, ...spec.edits, width, height });
  frame.append(svg);
  if (cropped && !spec.edits.caption) frame.closest("figure")?.querySelector("figcaption")?.append(` ${spec.outside}`);
}

async function draw(frame) {
  const figure = JSON.parse(frame.nextElementSibling.textContent);
  if (figure.without_webgl && !document.createElement("canvas").getContext("webgl")) {
    frame.parentNode.querySelector("figcaption").textContent = figure.without_webgl.caption;
    return plot(frame, "plane", figure.without_webgl.figure);
  }
  if (figure.edited) return drawEdited(frame, figure.edited);
  if (!figure.layout.scene) return plot(frame, "plane", figure);
  // WebGL does not print, so a flat copy of what the camera sees stands by.
  const graph = await plot(frame, "turning", figure);
  const flatten = () => (dimlens.placeLabels(graph), plot(frame, "flat", { ...dimlens.flattened(graph), config: { ...figure.config, staticPlot: true } }));
  graph.on("plotly_relayout", () => requestAnimationFrame(flatten));
  await new Promise(requestAnimationFrame);
  return flatten();
}

// Text is measured, so the typeface comes first.
Promise.allSettled([...document.fonts].map((face) => face.load())).then(async () => {
  fitSummary();
  document.querySelectorAll("main table:not(.members)").forEach(fitTable);
  await Promise.all([...document.querySelectorAll(".chart")].map(draw));
  document.documentElement.dataset.drawn = "";
});
