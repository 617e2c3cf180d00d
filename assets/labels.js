// Writes a figure's `layout.meta.labels` where assets/placement.js finds room. They come in order of importance, and one
// that finds none is left out. Done here because only the browser knows the size of the chart and of the text.
(() => {
  const { sum, svgElement } = dimlens.basics;
  const LINE = 1.2;
  const FEW_ROWS = 60; // all of which may be named, on long leaders; more would make a thicket
  const FEW_LEADERS = 4; // long ones: a map that needs more names fewer rows instead, unless it `namesAll`
  const OUTERMOST = 6; // rows, whose names may have longer leaders in a full chart
  const FEW_ARROWS = 16;
  const ARROWS_SHARE = 0.14; // of a map's area, for their names
  const ROWS_SHARE = 0.2; // of a chart's area: where rows' names would take more, their type shrinks
  const FULL_SHARE = 0.27; // of a chart's area: where all names would take more, long leaders make a thicket too
  const HIDDEN_SHARE = 0.3; // of the points, under groups' names
  const SMALLEST = 0.8; // of the usual type
  const SAMPLED_POINTS = 500;
  const ruler = document.createElement("canvas").getContext("2d");

  function measure(text, font) {
    ruler.font = font;
    return ruler.measureText(text).width;
  }

  // Lines of at most `width`, broken between words where that is enough.
  function wrapped(text, font, width) {
    if (measure(text, font) <= width) return [text];
    // Pieces keep their brackets and closing punctuation, so that none is left alone at a line's end or start.
    const words = text.match(/[（「]*(?:[\p{sc=Katakana}ー]+|[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}!-,.-^`-~]+[-_]*|.)[、。）」ー…,.]*\s*/gsu) ?? [];
    // A word that is too long parts at a capital or a dot, or else in the middle, which leaves no letter alone.
    const fitting = (word) => {
      const [signs, parts] = [[...word], word.split(/(?<=\p{Ll})(?=\p{Lu})|(?<=[.=])(?=\p{L})/u)];
      if (signs.length < 2 || measure(word.trim(), font) <= width) return [word];
      return (parts.length > 1 ? parts : [signs.splice(0, signs.length / 2).join(""), signs.join("")]).flatMap(fitting);
    };
    const lines = [""];
    for (const piece of words.flatMap(fitting)) {
      if (lines.at(-1) && measure(lines.at(-1) + piece.trimEnd(), font) > width) lines.push("");
      lines[lines.length - 1] += piece;
    }
    return lines.map((line) => line.trim());
  }

  dimlens.lettering = { measure, wrapped };

  const area = ({ width, height }) => width * height;
  const isRow = ({ outward, centred }) => !outward && !centred;

  function measured(label, size, family, plot) {
    const [weight, type] = [label.outward || label.bold || label.centred ? 600 : 400, (label.size ?? 1) * size];
    const font = `${weight} ${type}px ${family}`;
    const [whole, most] = [measure(label.text, font), Math.max(12 * size, 0.4 * plot.width)];
    // Text without spaces may break anywhere, so its lines are made even, lest the last hold one letter.
    const lines = wrapped(label.text, font, label.text.includes(" ") ? most : Math.min(most, whole / Math.ceil(whole / most) + type));
    return { ...label, weight, type, lines, width: Math.max(...lines.map((line) => measure(line, font))) + 4, height: (0.1 + LINE * lines.length + (label.underline ? 0.15 : 0)) * type };
  }

  // A sample of the rows' points in view, in pixels.
  dimlens.drawnPoints = (graph) => {
    const { frame, toPixels } = dimlens.plotly.projection(graph);
    const traces = dimlens.plotly.decoded(graph).filter(({ customdata, x, visible }) => customdata && x && visible === true);
    const step = Math.ceil(sum(traces.map(({ x }) => x.length)) / SAMPLED_POINTS);
    return traces.flatMap(({ x, y }) => Array.from({ length: x.length / step }, (_, j) => toPixels([x[j * step], y[j * step]]))).filter((pixel) => dimlens.placement.isNear(frame, pixel, 0));
  };

  // Each with a `box`, if there is room for it.
  function arranged(graph, points, wanted) {
    const { font, meta, scene } = graph.layout;
    const { frame, toPixels } = dimlens.plotly.projection(graph);
    const plot = { width: frame.right - frame.left, height: frame.bottom - frame.top };
    const size = Math.min(font.size, Math.max(12, plot.width / 28)); // large type needs a large chart
    const inView = wanted.map((label) => ({ ...label, pixel: toPixels(label.at).slice(0, 2) })).filter(({ pixel }) => dimlens.placement.isNear(frame, pixel, 0));
    const sized = (labels, type) => labels.map((label) => measured(label, type, font.family, plot));
    const leading = sized(inView.filter((label) => !isRow(label)), size);
    let rows = sized(inView.filter(isRow), size);

    // A picture that moves cannot wait for the long search, and its leaders would flail.
    const few = rows.length <= FEW_ROWS && !scene && !meta.film && !meta.unlisted;
    const onPaper = inView.some(({ key }) => key);
    const share = (labels) => sum(labels.map(area)) / area(plot);
    const fits = Math.sqrt(ROWS_SHARE / share(rows));
    if (few && fits < 1 && size > 12 && !onPaper) rows = sized(rows, Math.max(12, size * Math.max(SMALLEST, fits)));
    const arrows = leading.filter(({ outward }) => outward);
    let spare = meta.selects ? ARROWS_SHARE * area(plot) : Infinity;
    const surplus = arrows.filter((label, place) => (spare -= area(label)) < 0 && place > 1 && !onPaper); // a figure names them all
    const named = leading.filter((label) => !surplus.includes(label));

    // Points that have no names are still to be kept in sight.
    points ??= meta.selects && !scene && !meta.moment ? dimlens.drawnPoints(graph) : [];
    const obstacles = (meta.obstacles ?? []).map((at) => toPixels(at).slice(0, 2));
    const room = { frame, size, points, obstacles, chart: dimlens.plotly.size(graph), origin: toPixels([0, 0, 0].slice(0, scene ? 3 : 2)).slice(0, 2) };
    const attempt = (someRows, reachOf, insisting) => {
      const labels = [...named, ...someRows];
      const request = (label) => {
        const { pixel, width, height, outward, centred, beside, moved, row } = label;
        const needed = Boolean(centred || (outward && arrows.length <= FEW_ARROWS) || (insisting && label.selected));
        const reach = needed || (outward && !meta.selects) ? "far" : isRow(label) ? reachOf(label) : "near";
        const further = label.leading && reach === "near" ? "far" : reach;
        return { pixel, width, height, outward, centred, beside, moved, row, needed, reach: further, shy: isRow(label) && !needed && !meta.namesAll && !label.leading };
      };
      return dimlens.placement.arrange(labels.map(request), room).map((box, i) => ({ ...labels[i], box }));
    };

    const inOrder = rows.toSorted((a, b) => a.pixel[0] - b.pixel[0] || a.row - b.row); // not by importance, so that selecting one moves none
    const full = few && !(onPaper && meta.namesAll) && share([...leading, ...rows]) > FULL_SHARE;
    const leftOut = () => attempt(inOrder, () => "near").filter((label) => isRow(label) && !label.box).length;
    if (few && !full && (meta.namesAll || leftOut() <= FEW_LEADERS)) {
      const all = attempt(inOrder, () => "anywhere");
      const lost = all.some(({ selected, box }) => selected && !box);
      return [...(lost ? attempt(inOrder.toSorted((a, b) => !a.selected - !b.selected), () => "anywhere", true) : all), ...surplus];
    }
    // Else the first rows are named, close by, for as long as the chart is not full. The magnifier has the rest.
    const some = attempt(rows, (label) => (few && rows.indexOf(label) < OUTERMOST ? "far" : "near"), true);
    let left = few ? FULL_SHARE : Infinity;
    const isSpared = (label) => (left -= share([label])) < 0 && isRow(label) && !label.selected && !label.moved;
    return [...some.map((label) => (isSpared(label) ? { ...label, box: null } : label)), ...surplus];
  }

  // Groups' names that nobody asked for give way to the legend where they would hide much of the cloud.
  function arrangedSparingly(graph, points) {
    const { meta, scene, showlegend } = graph.layout;
    const all = arranged(graph, points, meta.labels);
    const names = all.filter(({ optional, box }) => optional && box);
    if (!names.length || scene || showlegend === false || names.some(({ moved }) => moved)) return all;
    const cloud = points ?? dimlens.drawnPoints(graph);
    const hidden = cloud.filter((point) => names.some(({ box }) => dimlens.placement.isNear(box, point, 0)));
    return hidden.length > HIDDEN_SHARE * cloud.length ? arranged(graph, points, meta.labels.filter(({ optional }) => !optional)) : all;
  }

  // A selected row is ringed and named in heavy strokes, so that it can be seen in a crowd. A saved figure is plain.
  function draw(label, group, { font: { color }, paper_bgcolor: paper }) {
    const { box, type, lines, pixel: [x, y] } = label;
    const marked = label.selected && label.row && !label.key;
    if (box.leader) {
      const [x2, y2] = box.leader.to;
      group.prepend(svgElement("line", { x1: x, y1: y, x2, y2, stroke: color, "stroke-width": type / (marked ? 6 : 16), opacity: marked ? 1 : label.outward ? 0.85 : 0.55 }));
    }
    if (marked) {
      const outline = { fill: "none", stroke: color, "stroke-width": type / 8 };
      group.append(svgElement("circle", { cx: x, cy: y, r: 0.45 * type, ...outline }), svgElement("rect", { x: box.left, y: box.top, width: label.width, height: label.height, rx: 3, fill: color }));
    }
    if (label.underline) {
      // In a crowd a group's name may stand on other groups' points, so it carries its own colour.
      const bar = { x: box.left + 2, y: box.bottom - 0.24 * type, width: label.width - 4, height: 0.22 * type };
      group.append(svgElement("rect", { ...bar, fill: label.underline, stroke: paper, "stroke-width": 1.5, "paint-order": "stroke" }));
    }
    const halo = { stroke: paper, "stroke-width": 3, "stroke-opacity": 0.8, "stroke-linejoin": "round", "paint-order": "stroke" };
    const ink = marked ? { fill: paper } : { fill: label.colour ?? color, ...halo };
    const node = svgElement("text", { x: box.left + 2, y: box.top + type, "font-size": type, "font-weight": label.weight, ...ink }, lines[0]);
    node.append(...lines.slice(1).map((line) => svgElement("tspan", { x: box.left + 2, dy: LINE * type }, line)));
    return group.appendChild(node);
  }

  // Returns those that it has placed, each with its `box` and its `node`. Where they can, labels keep clear
  // of `points`, in pixels.
  dimlens.placeLabels = (graph, points) => {
    const { layout } = graph;
    const layer = graph.querySelector(".infolayer");
    if (!layer) return [];
    layer.querySelector(".placed-labels")?.remove();
    const labels = layout.meta?.labels?.length ? arrangedSparingly(graph, points) : [];
    graph.dispatchEvent(new CustomEvent("dimlens:labelled", { bubbles: true, detail: labels }));
    if (!labels.length) return [];
    const group = layer.appendChild(svgElement("g", { class: "placed-labels", "font-family": layout.font.family, "pointer-events": "none" }));
    return labels.filter(({ box }) => box).map((label) => ({ ...label, node: draw(label, group, layout) }));
  };
})();
