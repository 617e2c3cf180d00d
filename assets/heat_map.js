// Selecting in a chart whose `layout.meta.ordered_rows` says which rows lie on each line and under each branch.
(() => {
  const { clamp, make, pixelIn } = dimlens.basics;
  const REACH = 12; // pixels from a branch
  const band = make("div", { className: "row-band" });
  const outside = (value, [one, other]) => Math.max(Math.min(one, other) - value, value - Math.max(one, other), 0);
  let pressed;

  function pointedAt(event, graph = event.target.closest?.(".draglayer")?.closest(".js-plotly-plot")) {
    const rows = graph?.layout.meta?.ordered_rows;
    if (!rows) return null;
    const box = graph.getBoundingClientRect();
    const view = dimlens.plotly.projection(graph);
    const pixel = pixelIn(graph, event);
    const [x, y] = view.toData(pixel);
    return { graph, box, view, pixel, ...rows, inTree: x < rows.foot, beyond: outside(y, [-0.5, rows.edges.length - 1.5]) > 0, line: clamp(Math.round(y), 0, rows.edges.length - 2) };
  }

  function branchAt({ branches, view, pixel }) {
    let [nearest, least] = [null, REACH];
    for (const [xs, ys, ...places] of branches) {
      const ends = xs.map((x, end) => view.toPixels([x, ys[end]]));
      const gap = Math.hypot(...pixel.map((value, j) => outside(value, ends.map((end) => end[j]))));
      if (gap <= least) [nearest, least] = [places, gap];
    }
    return nearest;
  }

  // The first place and the one after the last, of the rows that letting go here would select.
  function placesAt(now) {
    const from = pressed ?? now;
    const dragged = Math.abs(now.pixel[1] - from.pixel[1]) > 3;
    if (!dragged && now.beyond) return null;
    if (!dragged && now.inTree) return branchAt(now);
    return [now.edges[Math.min(from.line, now.line)], now.edges[Math.max(from.line, now.line) + 1]];
  }

  function show(now) {
    const places = now && (pressed || now.inTree) && placesAt(now);
    if (!places) return band.remove();
    const { edges, view, box, foot } = now;
    const [left, top] = view.toPixels([foot, edges.findLastIndex((edge) => edge <= places[0]) - 0.5]);
    const [, bottom] = view.toPixels([foot, edges.findIndex((edge) => edge >= places[1]) - 0.5]);
    band.style.cssText = `left: ${box.left + left}px; top: ${box.top + top}px; width: ${view.frame.right - left}px; height: ${bottom - top}px`;
    if (!band.isConnected) document.body.append(band);
  }

  const end = () => ((pressed = null), band.remove());
  addEventListener("pointerdown", (event) => (pressed = event.button === 0 && event.target.closest?.("[data-slot]") ? pointedAt(event) : null), true);
  addEventListener("pointermove", (event) => show(pointedAt(event, pressed?.graph)), true);
  addEventListener("pointercancel", end, true); // a swipe scrolls the page
  addEventListener("pointerup", (event) => {
    const places = pressed && placesAt(pointedAt(event, pressed.graph));
    if (places) dimlens.act({ name: "select_ordered", first: places[0], last: places[1], add: event.shiftKey }, pressed.graph.closest("[data-slot]").id);
    end();
  }, true);
})();
