// Places a figure's `layout.meta.labels` so that none overlaps another. They come in order of importance, and one
// that finds no room is left out. Done here because only the browser knows the size of the chart and of the text.
(() => {
  const dimlens = (window.dimlens ??= {});
  const SVG = "http://www.w3.org/2000/svg";
  const TURNS = [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6].map((step) => (step * Math.PI) / 6);
  const NEAR = [1.4, 2.5]; // ems from its point, for a label on a leader
  const FAR = [...NEAR, 4, 6]; // for one that must be shown
  const LINE = 1.2;
  const ruler = document.createElement("canvas").getContext("2d");

  const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const around = ([x, y], reach) => ({ left: x - reach, right: x + reach, top: y - reach, bottom: y + reach });
  const along = (from, to, steps) => Array.from({ length: steps }, (_, step) => around(from.map((start, j) => start + ((to[j] - start) * step) / steps), 1));

  function boxAt([x, y], angle, distance, width, height) {
    const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
    const left = x + dx * distance + ((clamp(2 * dx, -1, 1) - 1) * width) / 2;
    const top = y + dy * distance + ((clamp(2 * dy, -1, 1) - 1) * height) / 2;
    return { left, top, right: left + width, bottom: top + height, end: [x + dx * distance, y + dy * distance] };
  }

  const gap = (box, [x, y]) => Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));

  const within = (box, frame) => box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom;
  const centredOn = ([x, y], { width, height }) => ({ left: x - width / 2, right: x + width / 2, top: y - height / 2, bottom: y + height / 2, leader: [] });

  // A label goes right beside its point only where it is nearest to that one. Otherwise it stands off, on a leader.
  function findRoom(label, origin, frame, taken, rivals, size, { leaders = NEAR, crossing = false, beside = true } = {}) {
    const isFree = (box) => within(box, frame) && !taken.some((other) => overlap(box, other));
    if (label.centred && isFree(centredOn(label.pixel, label))) return centredOn(label.pixel, label);
    const heading = label.outward ? Math.atan2(label.pixel[1] - origin[1], label.pixel[0] - origin[0]) : 0;
    for (const distance of [label.outward ? 0.5 : 0.45, ...leaders].slice(beside ? 0 : 1)) {
      for (const turn of TURNS) {
        const box = boxAt(label.pixel, heading + turn, distance * size, label.width, label.height);
        if (!isFree(box)) continue;
        box.leader = distance > 1 && !label.centred ? along(label.pixel, box.end, 6).slice(1) : [];
        const crosses = box.leader.some((dot) => taken.some((other) => other.leader && overlap(dot, other)));
        if ((crossing || !crosses) && rivals.every((rival) => gap(box, rival) > 0.55 * size)) return box;
      }
    }
    return null;
  }

  // Where the user has put it, `moved` ems from its point, but never off the chart.
  function movedBox(label, chart, size) {
    const middle = ["width", "height"].map((side, j) => clamp(label.pixel[j] + label.moved[j] * size, label[side] / 2, chart[side] - label[side] / 2));
    const box = centredOn(middle, label);
    box.end = [clamp(label.pixel[0], box.left, box.right), clamp(label.pixel[1], box.top, box.bottom)];
    if (gap(box, label.pixel) > 0.8 * size && !label.centred) box.leader = along(label.pixel, box.end, 6).slice(1);
    return box;
  }

  function measure(text, font) {
    ruler.font = font;
    return ruler.measureText(text).width;
  }

  // Lines of at most `width`, broken between words where that is enough.
  function wrapped(text, font, width) {
    if (measure(text, font) <= width) return [text];
    // Pieces keep their closing punctuation, so that no line starts with it.
    const words = text.match(/(?:[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}!-,.-^`-~]+[-_]*|.)[、。）」ー,.]*\s*/gsu) ?? [];
    const lines = [""];
    for (const piece of words.flatMap((word) => (measure(word.trim(), font) > width ? [...word] : word))) {
      if (lines.at(-1) && measure(lines.at(-1) + piece.trimEnd(), font) > width) lines.push("");
      lines[lines.length - 1] += piece;
    }
    return lines.map((line) => line.trim());
  }

  function element(name, attributes, text = "") {
    const made = document.createElementNS(SVG, name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.textContent = text;
    return made;
  }
  dimlens.lettering = { measure, wrapped, element, overlap };

  // Returns those that it has placed, each with its `box` and its `node`. Where they can, rows' labels keep clear
  // of `points`, in pixels.
  dimlens.placeLabels = (graph, points = []) => {
    const { layout } = graph;
    const layer = graph.querySelector(".infolayer");
    layer?.querySelector(".placed-labels")?.remove();
    if (!layer || !layout.meta?.labels?.length) return [];
    const { frame, toPixels } = dimlens.plotly.projection(graph);
    const { family, color } = layout.font;
    const size = Math.min(layout.font.size, Math.max(12, (frame.right - frame.left) / 28)); // large type needs a large chart
    const measured = (label) => {
      const [weight, type] = [label.outward || label.bold || label.centred ? 600 : 400, (label.size ?? 1) * size];
      const font = `${weight} ${type}px ${family}`;
      const lines = wrapped(label.text, font, Math.max(12 * size, 0.4 * (frame.right - frame.left)));
      return { ...label, weight, type, lines, width: Math.max(...lines.map((line) => measure(line, font))) + 4, height: (0.1 + LINE * lines.length) * type };
    };
    const inView = layout.meta.labels.map((label) => ({ ...label, pixel: toPixels(label.at).slice(0, 2) })).filter(({ pixel }) => overlap(around(pixel, 0), frame));
    const labels = [...inView.filter(({ moved }) => moved), ...inView.filter(({ moved }) => !moved)].map(measured);
    const origin = toPixels([0, 0, 0].slice(0, layout.scene ? 3 : 2)).slice(0, 2);
    // A label over other points would seem to be theirs. Only an arrow's or a selected row's may cover points.
    const taken = [];
    const marks = labels.filter(({ centred }) => !centred).map(({ pixel }) => around(pixel, 0.28 * size));
    const arrows = labels.filter(({ outward }) => outward);
    const shafts = arrows.flatMap(({ pixel }) => along(origin, pixel, 12));
    const group = element("g", { class: "placed-labels", "font-family": family, "font-size": size, "pointer-events": "none" });
    const placed = [];
    for (const label of labels) {
      const rivals = label.outward ? [] : labels.filter((other) => other !== label && !other.outward && !other.centred).map(({ pixel }) => pixel);
      const needed = label.centred || label.selected || (label.outward && arrows.length <= 16);
      const others = points.filter(([x, y]) => Math.hypot(x - label.pixel[0], y - label.pixel[1]) > 1);
      const tries = [
        [label.row && others.length, [...taken, ...marks, ...shafts], [...rivals, ...others], { leaders: needed ? FAR : NEAR }],
        [!label.centred, [...taken, ...marks, ...shafts], rivals],
        [!label.centred && !label.outward && labels.length <= 60, [...taken, ...marks], rivals],
        [needed, taken, [], { leaders: FAR }],
        [needed && label.key, taken, [], { leaders: FAR, crossing: true }], // in a figure, where it can be dragged
      ];
      let box = label.moved && movedBox(label, dimlens.plotly.size(graph), size);
      for (const [turn, [allowed, avoided, nearby, reach]] of tries.entries()) {
        const beside = !(turn && label.row && label.selected && others.length); // among other points, only a leader says whose it is
        if (allowed) box ||= findRoom(label, origin, frame, avoided, nearby, size, { ...reach, beside });
      }
      if (!box) continue;
      taken.push(box, ...box.leader);
      const fill = label.colour ?? color;
      if (box.leader.length) {
        const [[x1, y1], [x2, y2]] = [label.pixel, box.end];
        group.prepend(element("line", { x1, y1, x2, y2, stroke: color, "stroke-width": size / 14, opacity: 0.75 }));
      }
      const halo = { stroke: layout.paper_bgcolor, "stroke-width": 3, "stroke-opacity": 0.8, "stroke-linejoin": "round", "paint-order": "stroke" };
      const node = element("text", { x: box.left + 2, y: box.top + label.type, fill, "font-size": label.type, "font-weight": label.weight, ...halo }, label.lines[0]);
      node.append(...label.lines.slice(1).map((line) => element("tspan", { x: box.left + 2, dy: LINE * label.type }, line)));
      group.append(node);
      placed.push({ ...label, box, node });
    }
    layer.append(group);
    return placed;
  };
})();
