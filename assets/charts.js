// What a chart does when it is clicked, lassoed or zoomed, as its `layout.meta` declares.
(() => {
  const { pixelIn, showAll, slotOf } = dimlens.basics;
  const wired = new WeakSet();
  const DOUBLE_CLICK_MS = 300;
  const STILL_PIXELS = 5;
  const isZoomed = ({ layout: { xaxis } }) => xaxis?.fixedrange === false && xaxis.autorange === false;
  let shift = false;
  let lastPress = 0;
  let justReset, pendingClick;
  let stayed; // settles when the last press ends, on whether it did so where it began
  addEventListener("pointerdown", (press) => {
    shift = press.shiftKey;
    const isNear = ({ clientX, clientY }) => Math.hypot(clientX - press.clientX, clientY - press.clientY) < STILL_PIXELS;
    stayed = new Promise((settle) => addEventListener("pointerup", (event) => settle(isNear(event)), { once: true, capture: true }));
  }, true);

  function setByClick(graph, event) {
    const { pick, place } = graph.layout.meta ?? {};
    // Plotly sends a click of its own for every press that was no drag. After a tap the browser sends another.
    if (!(pick || place) || event.isTrusted || !event.target.closest(".draglayer")) return;
    const [x, y] = dimlens.plotly.projection(graph).toData(pixelIn(graph, event));
    if (pick) dimlens.edit({ [pick.path]: pick.values[pick.edges.filter((edge) => edge < { x, y }[pick.axis]).length] });
    else dimlens.act({ name: place.action, x, y }, slotOf(graph));
  }

  function selectRow(graph, { points }) {
    const row = points[0]?.customdata;
    if (!graph.layout.meta?.selects || !row) return;
    const select = () => dimlens.act({ name: "select_rows", rows: [row], add: shift }, slotOf(graph));
    const soon = () => (pendingClick = setTimeout(select, isZoomed(graph) ? DOUBLE_CLICK_MS : 0));
    // In 3D Plotly reports the press, which may be the start of a turn.
    if (graph.layout.scene) stayed?.then((still) => still && soon());
    else if (!justReset) soon();
    stayed = null; // it reports that again at every redraw
  }

  // With the lasso in hand, Plotly's double click only clears its own selection.
  function resetOnDoubleClick(graph, { target, timeStamp }) {
    justReset = timeStamp - lastPress < DOUBLE_CLICK_MS && isZoomed(graph) && target.closest(".draglayer, .dragcover");
    lastPress = timeStamp;
    if (!justReset) return;
    clearTimeout(pendingClick);
    addEventListener("mouseup", () => setTimeout(() => showAll(graph)), { once: true });
  }

  // Only the outline is sent: the server knows which rows lie in it, drawn or not.
  function selectArea(graph, event) {
    const { lassoPoints, range } = event ?? {};
    if (!graph.layout.meta?.selects || !(lassoPoints || range)) return;
    const corners = lassoPoints
      ? lassoPoints.x.map((x, j) => [x, lassoPoints.y[j]])
      : [[0, 0], [1, 0], [1, 1], [0, 1]].map(([i, j]) => [range.x[i], range.y[j]]);
    dimlens.act({ name: "select_area", corners, on: graph.layout.meta.selects, moment: graph.layout.meta.moment, add: shift }, slotOf(graph));
  }

  // The server has to know what the legend hides: it draws the labels and the crowd, and works out a lasso.
  function hideGroups(graph) {
    const of = graph.layout.meta?.hides;
    const groups = [...new Set(graph.data.filter(({ visible, meta }) => visible === "legendonly" && meta && !meta.key).map(({ meta }) => meta.group))];
    if (of) dimlens.edit({ "screen.hidden": groups.length ? { of, groups } : null });
  }

  // Asked only once a chart needs it, because starting WebGL is slow.
  let hasWebGL;
  function checkWebGL(graph) {
    if (hasWebGL !== undefined || !graph.data?.some(({ type }) => type === "scattergl" || type === "scatter3d")) return;
    const context = document.createElement("canvas").getContext("webgl");
    hasWebGL = Boolean(context);
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    if (!hasWebGL) dimlens.edit({ "screen.webgl": false });
  }

  // When the top margin shrinks, Plotly can leave a legend that belongs above the plot lying over it.
  const redrawn = new WeakSet();
  function liftLegend(graph) {
    const { layout } = graph;
    const legend = graph.querySelector(".legend");
    if (!legend || layout.scene || layout.legend?.yanchor !== "bottom" || layout.legend.y !== 1 || redrawn.has(layout)) return;
    const middle = legend.getBoundingClientRect().top + legend.getBoundingClientRect().height / 2 - graph.getBoundingClientRect().top;
    if (middle <= dimlens.plotly.projection(graph).frame.top) return;
    redrawn.add(layout);
    Plotly.redraw(graph);
  }

  function wire(graph) {
    wired.add(graph);
    let labelled;
    const place = () => graph.layout && ((labelled = graph.layout), (hasWebGL === false && graph.layout.scene) || dimlens.placeLabels(graph));
    const drawn = () => (graph.layout.scene ? requestAnimationFrame(place) : place());
    graph.on("plotly_afterplot", drawn);
    const tidy = () => requestAnimationFrame(() => graph.layout && graph.offsetParent && liftLegend(graph));
    for (const name of ["plotly_afterplot", "plotly_react", "plotly_relayout"]) graph.on(name, tidy);
    tidy();
    graph.on("plotly_react", () => labelled === graph.layout || drawn()); // a change of margins can swallow "afterplot"
    graph.on("plotly_relayouting", () => graph.layout.scene ? requestAnimationFrame(place) : graph.querySelector(".placed-labels")?.remove());
    graph.on("plotly_relayout", (changes) => (requestAnimationFrame(place), dimlens.keepViewpoint(graph, changes)));
    // An entry that only explains a shape hides nothing.
    for (const name of ["plotly_legendclick", "plotly_legenddoubleclick"]) graph.on(name, ({ curveNumber }) => !graph.data[curveNumber].meta?.key);
    graph.on("plotly_restyle", () => hideGroups(graph));
    graph.on("plotly_click", (event) => selectRow(graph, event));
    graph.on("plotly_selected", (event) => selectArea(graph, event));
    graph.addEventListener("mousedown", (event) => resetOnDoubleClick(graph, event), true); // a tap is one, a swipe is not
    graph.addEventListener("click", (event) => setByClick(graph, event));
    requestAnimationFrame(place);
  }

  const graphs = document.getElementsByClassName("js-plotly-plot");
  new MutationObserver(() => {
    for (const graph of graphs) {
      if (graph.on && !wired.has(graph)) wire(graph);
      checkWebGL(graph);
      graph.toggleAttribute("data-picks", Boolean(graph.layout?.meta?.pick ?? graph.layout?.meta?.place));
      graph.toggleAttribute("data-zooms", Boolean(graph.layout?.scene) || graph.layout?.xaxis?.fixedrange === false);
    }
  }).observe(document.documentElement, { childList: true, subtree: true });
})();
