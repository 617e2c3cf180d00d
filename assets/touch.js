// Fingers on a chart. Plotly takes every touch for a drag or a click, so it hears of none: the browser scrolls on a
// swipe, and reports a tap as a mouse's click. Two fingers zoom. A chart's own button (components/touch.py) lends it
// the finger, to select or to turn.
(() => {
  const { pixelIn } = dimlens.basics;
  const SCROLLING_LEGEND = '.legend:has(.scrollbar:not([height="0"]))';
  const graphOf = ({ target }) => target.closest?.("[data-slot] .js-plotly-plot");
  const lender = (graph) => graph.closest(".card").querySelector('.drag[aria-pressed="true"]');
  const lend = (button, on) => button.setAttribute("aria-pressed", on);
  (dimlens.commands ??= {}).drag = (button) => lend(button, button.ariaPressed !== "true");

  function spread(graph, fingers) {
    const [one, other] = [...fingers].map((finger) => pixelIn(graph, finger));
    return { middle: one.map((at, j) => (at + other[j]) / 2), gap: Math.max(1, dimlens.placement.distance(one, other)) };
  }

  // Each gives a function from the fingers as they are now to the changes of layout. What was between them stays there.
  function flatZoom(graph, start) {
    const { frame, toData } = dimlens.plotly.projection(graph);
    const corners = [[frame.left, frame.bottom], [frame.right, frame.top]];
    const [anchor, ...ends] = [start.middle, ...corners].map(toData);
    return ({ middle, gap }) => {
      const range = (j) => {
        const perPixel = ((ends[1][j] - ends[0][j]) / (corners[1][j] - corners[0][j])) * (start.gap / gap);
        return corners.map((corner) => anchor[j] + (corner[j] - middle[j]) * perPixel);
      };
      return { "xaxis.range": range(0), "yaxis.range": range(1) };
    };
  }

  function solidZoom({ layout: { scene: { camera } } }, start) {
    const { eye, center = { x: 0, y: 0, z: 0 }, up } = structuredClone(camera);
    const nearer = (gap) => Object.fromEntries(["x", "y", "z"].map((j) => [j, center[j] + ((eye[j] - center[j]) * start.gap) / gap]));
    return ({ gap }) => ({ "scene.camera": { eye: nearer(gap), center, up } });
  }

  // It listens on what was touched, which still gets the finger's events if a redraw takes it off the page.
  let pinching = false;
  function pinch(graph, fingers) {
    const changesFor = (graph.layout.scene ? solidZoom : flatZoom)(graph, spread(graph, fingers));
    const over = new AbortController();
    let changes, frame;
    function move(event) {
      if (event.cancelable) event.preventDefault();
      event.stopPropagation();
      changes = changesFor(spread(graph, event.touches));
      // Only the last change is a "relayout", which is stored and may ask the server for more points.
      frame ??= requestAnimationFrame(() => ((frame = null), Plotly.update(graph, {}, structuredClone(changes))));
    }
    function end() {
      over.abort();
      cancelAnimationFrame(frame);
      pinching = false;
      if (changes) Plotly.relayout(graph, changes);
    }
    pinching = true;
    for (const { target } of fingers) {
      for (const [name, listener] of Object.entries({ touchmove: move, touchend: end, touchcancel: end })) {
        target.addEventListener(name, listener, { passive: false, signal: over.signal });
      }
    }
  }

  function withheldFrom(event) {
    const graph = graphOf(event);
    return graph && !lender(graph) && !event.target.closest(SCROLLING_LEGEND) && graph;
  }

  addEventListener("touchmove", (event) => pinching || (withheldFrom(event) && event.stopPropagation()), true); // for 3D
  addEventListener("touchstart", (event) => {
    const graph = withheldFrom(event);
    if (!graph) return;
    event.stopPropagation();
    const fingers = [...event.touches];
    if (!pinching && fingers.length === 2 && fingers.every((finger) => graphOf(finger) === graph) && "zooms" in graph.dataset) pinch(graph, fingers);
  }, true);

  // One selection, and the finger scrolls again. Turning takes several strokes, so it lasts until it is switched off.
  addEventListener("touchend", (event) => {
    const graph = graphOf(event);
    if (!graph || !lender(graph)) return;
    if (graph.layout.scene) event.target.dispatchEvent(new MouseEvent("mouseup", { bubbles: true })); // on which Plotly tells of a turn
    else lend(lender(graph), false);
  }, true);

  // A slider jumps to a finger as that lands, even for a swipe. It is held until the finger goes sideways or lifts.
  let held;
  addEventListener("pointerdown", ({ pointerType, target, clientX, clientY }) => {
    held = pointerType === "touch" && target.type === "range" ? { value: target.value, clientX, clientY } : null;
  }, true);
  addEventListener("pointermove", ({ clientX, clientY }) => held && Math.abs(clientX - held.clientX) > Math.abs(clientY - held.clientY) && (held = null), true);
  addEventListener("input", (event) => {
    if (!held) return;
    event.stopPropagation();
    [held.tapped, event.target.value] = [event.target.value, held.value];
  }, true);
  addEventListener("pointerup", ({ target }) => {
    const tapped = held?.tapped;
    held = null;
    if (!tapped) return;
    target.value = tapped;
    target.dispatchEvent(new Event("input", { bubbles: true }));
  }, true);
  for (const name of ["touchend", "touchcancel"]) addEventListener(name, () => (held = null), true);
})();
