// What a chart does when it is clicked, lassoed or zoomed, as its `layout.meta` declares.
(() => {
  const dimlens = (window.dimlens ??= {});
  const wired = new WeakSet();
  let shift = false;
  addEventListener("pointerdown", (event) => (shift = event.shiftKey), true);

  function pick(graph, event) {
    const { meta, xaxis, yaxis } = graph._fullLayout;
    if (!meta?.pick || !event.target.closest(".draglayer")) return;
    const { left, top } = graph.getBoundingClientRect();
    const at = meta.pick.axis === "x" ? xaxis.p2l(event.clientX - left - xaxis._offset) : yaxis.p2l(event.clientY - top - yaxis._offset);
    dimlens.edit({ [meta.pick.path]: meta.pick.values[meta.pick.edges.filter((edge) => edge < at).length] });
  }

  function selectRow(graph, { points }) {
    const row = points[0]?.customdata;
    if (graph.layout.meta?.selects && row) dimlens.act({ name: "select_rows", rows: [row], add: shift });
  }

  // Only the outline is sent: the server knows which rows lie in it, drawn or not.
  function selectArea(graph, event) {
    const { lassoPoints, range } = event ?? {};
    if (!graph.layout.meta?.selects || !(lassoPoints || range)) return;
    const corners = lassoPoints
      ? lassoPoints.x.map((x, j) => [x, lassoPoints.y[j]])
      : [[0, 0], [1, 0], [1, 1], [0, 1]].map(([i, j]) => [range.x[i], range.y[j]]);
    dimlens.act({ name: "select_area", corners, on: graph.layout.meta.selects, add: shift }, graph.closest("[data-slot]").id);
  }

  function refine(graph, changes) {
    const of = graph.layout.meta?.refines;
    if (!of || !Object.keys(changes).some((key) => /^[xy]axis\.(auto)?range/.test(key))) return;
    const { xaxis, yaxis } = graph._fullLayout;
    dimlens.edit({ "screen.zoom": xaxis.autorange === true ? null : { of, x: xaxis.range, y: yaxis.range } });
  }

  function wire(graph) {
    wired.add(graph);
    const place = () => dimlens.placeLabels(graph);
    graph.on("plotly_afterplot", () => (graph.layout.scene ? requestAnimationFrame(place) : place()));
    graph.on("plotly_relayouting", () => graph.layout.scene ? requestAnimationFrame(place) : graph.querySelector(".placed-labels")?.remove());
    graph.on("plotly_relayout", (changes) => (requestAnimationFrame(place), refine(graph, changes)));
    graph.on("plotly_click", (event) => selectRow(graph, event));
    graph.on("plotly_selected", (event) => selectArea(graph, event));
    graph.addEventListener("click", (event) => pick(graph, event));
    requestAnimationFrame(place);
  }

  const graphs = document.getElementsByClassName("js-plotly-plot");
  new MutationObserver(() => {
    for (const graph of graphs) {
      if (graph.on && !wired.has(graph)) wire(graph);
      graph.toggleAttribute("data-picks", Boolean(graph.layout?.meta?.pick));
    }
  }).observe(document.documentElement, { childList: true, subtree: true });
})();
