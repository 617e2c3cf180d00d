// The browser's half of legible.py.
({ narrowest, shortened }) => {
  const SLACK = 1.5;
  const SIDES = [["left", "right", "overflowX"], ["top", "bottom", "overflowY"]];
  const FRAMES = ".card, .button, .segment, #map-frame"; // text must stay in these, though they would let it out
  const faults = new Set();
  const shown = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const place = (element) => `#${element.closest("[id]:not(svg *, [id^='{'], [id^=mantine-])")?.id}`;
  const name = ({ text, element }) => `"${text.trim().slice(0, 40)}" in ${place(element)}`;
  const cornersOf = ({ left, top, right, bottom }) => [[left, top], [right, top], [right, bottom], [left, bottom]];
  const boxOf = (corners) => {
    const [xs, ys] = [0, 1].map((j) => corners.map((corner) => corner[j]));
    return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
  };
  // A line's box is taller than its letters.
  const inked = ({ x, y, width, height }) => cornersOf({ left: x + 0.5, right: x + width - 0.5, top: y + 0.22 * height, bottom: y + 0.82 * height });

  function* lines() {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    while (walker.nextNode()) {
      const { data: text, parentElement: element } = walker.currentNode;
      if (!text.trim() || element.closest("svg") || !shown(element)) continue;
      range.selectNode(walker.currentNode);
      for (const line of range.getClientRects()) if (line.width > 1) yield { text, element, corners: inked(line) };
    }
    for (const whole of document.querySelectorAll("svg text:not(.hoverlayer *, #js-plotly-tester *)")) {
      const parts = whole.querySelectorAll(":scope > tspan[dy][x]");
      for (const element of parts.length === whole.childNodes.length ? parts : [whole]) {
        if (!element.textContent.trim() || !shown(whole)) continue;
        const turned = inked(element.getBBox()).map(([x, y]) => new DOMPoint(x, y).matrixTransform(whole.getScreenCTM()));
        yield { text: element.textContent, element, corners: turned.map(({ x, y }) => [x, y]) };
      }
    }
  }

  // Adds the `box` that is on view, and the `layer`: a dialog or a menu may lie over the page. False if scrolled away.
  function trim(line) {
    const box = (line.box = boxOf(line.corners));
    const scrolls = [false, false];
    const keepWithin = (outer, j, by) => {
      const [start, end] = SIDES[j];
      if (by && !scrolls[j] && (box[start] < outer[start] - SLACK || box[end] > outer[end] + SLACK)) faults.add(`clipped by ${by}: ${name(line)}`);
      [box[start], box[end]] = [Math.max(box[start], outer[start]), Math.min(box[end], outer[end])];
    };
    let fixed = false;
    for (let outer = line.element; outer !== document.body && !fixed; outer = outer.parentElement) {
      const style = getComputedStyle(outer);
      scrolls[1] ||= outer.matches(".legend:has(.scrollbar:not([height='0'])) *");
      const clip = outer.ownerSVGElement && document.getElementById(style.clipPath.match(/#([^"]+)/)?.[1])?.querySelector("rect");
      if (clip) {
        const [x, y, width, height] = ["x", "y", "width", "height"].map((side) => clip[side].baseVal.value);
        const toScreen = outer.getScreenCTM().multiply(clip.transform.baseVal.consolidate()?.matrix ?? outer.ownerSVGElement.createSVGMatrix());
        const corners = cornersOf({ left: x, top: y, right: x + width, bottom: y + height }).map((corner) => new DOMPoint(...corner).matrixTransform(toScreen));
        const edges = boxOf(corners.map((corner) => [corner.x, corner.y]));
        if (SIDES.some(([start, end]) => box[end] <= edges[start] || box[start] >= edges[end])) return false; // outside the axes' ranges
        for (const j of [0, 1]) keepWithin(edges, j, "its plot");
      }
      if (outer.ownerSVGElement || style.display === "contents") continue;
      const edges = outer.getBoundingClientRect();
      if (style.overflow === "hidden" && edges.width <= 1) return false; // for screen readers
      for (const [j, [, , overflow]] of SIDES.entries()) {
        scrolls[j] ||= ["auto", "scroll"].includes(style[overflow]);
        if (style[overflow] !== "visible" || outer.matches(FRAMES)) keepWithin(edges, j, !line.element.closest(shortened) && (outer.matches(".card") ? "its card" : "its box"));
      }
      fixed = style.position === "fixed";
      if (fixed || (["absolute", "sticky"].includes(style.position) && style.backgroundColor.startsWith("rgb("))) line.layer ??= outer;
    }
    const { clientWidth, clientHeight, scrollHeight } = document.documentElement;
    keepWithin({ left: 0, right: clientWidth }, 0, "the window");
    keepWithin(fixed ? { top: 0, bottom: clientHeight } : { top: -scrollY, bottom: scrollHeight - scrollY }, 1, "the window");
    return box.left < box.right && box.top < box.bottom;
  }

  // Two rectangles, however turned, are apart if they are so along one of their sides.
  const apart = (a, b) => [a, b].some((corners) => [1, 3].some((next) => {
    const [dx, dy] = [0, 1].map((j) => corners[next][j] - corners[0][j]);
    const [first, second] = [a, b].map((shape) => shape.map(([x, y]) => x * dx + y * dy));
    return Math.max(...first) <= Math.min(...second) || Math.max(...second) <= Math.min(...first);
  }));

  const seen = [...lines()].filter(trim).sort((a, b) => a.box.top - b.box.top);
  seen.forEach((a, i) => {
    for (let j = i + 1; seen[j]?.box.top < a.box.bottom; j++) {
      const b = seen[j];
      if (a.layer === b.layer && a.box.left < b.box.right && b.box.left < a.box.right && !apart(a.corners, b.corners)) faults.add(`overlap: ${name(a)} and ${name(b)}`);
    }
  });
  for (const element of document.querySelectorAll("input[readonly][aria-haspopup]")) {
    if (shown(element) && element.scrollWidth > element.clientWidth + SLACK) faults.add(`clipped by its box: ${name({ text: element.value, element })}`);
  }
  // A map is as wide as the room for its points. In other charts the names along the axes are part of the picture.
  for (const graph of [...document.querySelectorAll(".js-plotly-plot")].filter(shown)) {
    const width = graph.layout?.yaxis?.scaleanchor && graph.layout.meta?.selects ? dimlens.plotly.area(graph).width : graph.clientWidth;
    if (width < narrowest) faults.add(`a plot of ${Math.round(width)} px: ${place(graph)}`);
  }
  return [...faults];
}
