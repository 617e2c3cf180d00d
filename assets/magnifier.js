// Under a chart with labels: how many names are hidden, a button that magnifies the worst crowd, and one that leads back.
(() => {
  const { clamp, make, button, showAll } = dimlens.basics;
  const LONG_LEADER = 4; // ems
  const CROWD = 0.12; // of the plot's width: how far a crowd reaches from its middle
  const [LEAST_ZOOM, MOST_ZOOM] = [2, 30];
  const SPARE = 1.5; // around the crowd, for its names
  const selections = new WeakMap();

  function magnify(graph, pixels) {
    const { frame, toData } = dimlens.plotly.projection(graph);
    const sides = [frame.right - frame.left, frame.bottom - frame.top];
    const crowds = pixels.map((middle) => pixels.filter((pixel) => dimlens.placement.distance(middle, pixel) < CROWD * sides[0]));
    const crowd = crowds.reduce((most, other) => (other.length > most.length ? other : most));
    const ends = [0, 1].map((j) => [Math.min, Math.max].map((end) => end(...crowd.map((pixel) => pixel[j]))));
    const share = clamp(Math.max(...ends.map(([low, high], j) => (SPARE * (high - low)) / sides[j])), 1 / MOST_ZOOM, 1 / LEAST_ZOOM);
    const [from, to] = [-1, 1].map((way) => toData(ends.map(([low, high], j) => (low + high + way * share * sides[j]) / 2)));
    Plotly.relayout(graph, { "xaxis.range": [from[0], to[0]], "yaxis.range": [to[1], from[1]] });
  }

  function barOf(graph) {
    const parts = () => [make("span", { className: "hidden-names" }), button("", null, "magnify"), button("", () => showAll(graph), "show-all")];
    return graph.querySelector(".magnifier") ?? graph.appendChild(make("div", { className: "magnifier" }, parts()));
  }

  // It shares a line with the axis title where it can. Once apart it stays so, or the chart's height could swing.
  function keepClear(graph, bar) {
    const texts = [...graph.querySelectorAll(".xtitle, .xtick text, .annotation text")].map((text) => text.getBoundingClientRect());
    const collides = (part) => texts.some((text) => dimlens.placement.overlap(text, part.getBoundingClientRect()));
    if (Number(bar.dataset.apartAt) !== graph.clientWidth) delete bar.dataset.apartAt;
    if ([...bar.children].some(collides)) bar.dataset.apartAt = graph.clientWidth;
  }

  // A row that has just been found must not lie outside the magnified part.
  function followSelection(graph, inView) {
    const selectedRows = (labels) => labels.filter(({ selected }) => selected).map(({ row }) => row);
    const [before, now] = [selections.get(graph), selectedRows(graph.layout.meta?.labels ?? [])];
    selections.set(graph, now);
    if (before && now.some((row) => !before.includes(row) && !selectedRows(inView).includes(row))) showAll(graph);
  }

  // `labels` are those in view, with a `box` if they are shown.
  addEventListener("dimlens:labelled", ({ target: graph, detail: labels }) => {
    const { xaxis, meta } = graph.layout;
    if (!graph.closest("#page") || !(meta?.labels || graph.querySelector(".magnifier"))) return;
    const zooms = xaxis?.fixedrange === false;
    const zoomed = zooms && xaxis.autorange === false && !graph.layout.scene;
    const hidden = labels.filter(({ box }) => !box).length + (meta?.unlisted ?? 0);
    const crowded = labels.filter(({ box, outward, type }) => !outward && (!box || box.leader?.length > LONG_LEADER * type));
    const bar = barOf(graph);
    const [count, closer, back] = bar.children;
    const say = (part, text) => {
      part.hidden = !text;
      if (text && part.textContent !== text) part.textContent = text;
    };
    const focused = bar.contains(document.activeElement);
    say(count, hidden && dimlens.word(hidden === 1 ? "hidden_name" : "hidden_names").replace("#", hidden.toLocaleString("en")));
    say(closer, zooms && crowded.length && (hidden || !zoomed) && dimlens.word("magnify"));
    say(back, zoomed && dimlens.word("show_all"));
    if (focused && document.activeElement.hidden) (back.hidden ? closer : back).focus();
    closer.onclick = () => magnify(graph, meta.unlisted ? dimlens.drawnPoints(graph) : crowded.map(({ pixel }) => pixel)); // the listed are the outermost
    keepClear(graph, bar);
    followSelection(graph, zoomed ? labels : (meta?.labels ?? []));
  });
})();
