// A figure as one finished SVG, for both the editor's preview and the file. It is drawn off screen, without WebGL.
(() => {
  const { numbers, make, svgElement } = dimlens.basics;
  const PIXELS_PER_MM = 96 / 25.4;
  const MOST_VECTOR_CELLS = 6_000; // more stay a bitmap, with a pixel to a cell
  const WIDEST_GAP = 0.1; // of a cell
  const MARGIN = 6;
  const LEAST_STAMPED = 50;
  const LEAST_PAINTED = 3_000; // points
  const MOST_PAINTED_PIXELS = 8_000_000;
  const MOST_AVOIDED = 500; // points that labels keep clear of
  const LABEL_TYPES = [1, 0.85, 0.72]; // as shares of the figure's, to be tried in turn
  const LEAST_PLOT = 120; // that a free height leaves, for an axis's title
  const LEAST_FRAME = 30;

  async function loaded(source) {
    const image = Object.assign(new Image(), { src: source });
    await image.decode();
    return image;
  }

  // A 3D view as the flat figure that the camera sees: the far walls' grid, then every trace.
  function flattened(graph) {
    const { data, layout } = graph;
    const { toPixels } = dimlens.plotly.projection(graph);
    const seen = (at) => toPixels(at).map((value, j) => (j === 1 ? -value : value)); // pixels count downward
    const flat = (points) => {
      const places = points.map((at) => (at && at.every(Number.isFinite) ? seen(at) : [null, null]));
      return { type: "scatter", x: places.map(([x]) => x), y: places.map(([, y]) => y) };
    };
    const sides = dimlens.plotly.sides(graph);
    const ends = sides.map((side) => side.ends);
    const middle = ends.map(([low, high]) => (low + high) / 2);
    const farFirst = ends.map((pair, j) => pair.toSorted((a, b) => seen(middle.with(j, b))[2] - seen(middle.with(j, a))[2]));
    const [far, near] = [0, 1].map((side) => farFirst.map((pair) => pair[side]));
    const quiet = { showlegend: false, cliponaxis: false };
    const annotations = [...(layout.annotations ?? [])];
    const frame = [0, 1, 2].flatMap((j) => {
      const axis = layout.scene[`${"xyz"[j]}axis`];
      const { ticks } = sides[j];
      const [first, second] = [0, 1, 2].filter((other) => other !== j);
      const grid = [...ends[j], ...ticks.map(({ at }) => at)].flatMap((at) => {
        const corner = far.with(j, at);
        return [corner.with(first, near[first]), corner, corner.with(second, near[second]), null];
      });
      const beside = (at, gap) => far.with(j, at).with(first, near[first] + gap * (near[first] - far[first]));
      const words = ticks.map(({ at, text }) => [beside(at, 0.07), text]);
      const [x, y] = seen(beside(middle[j], 0.26));
      const reach = { ...quiet, type: "scatter", x: [x], y: [y], mode: "markers", marker: { size: 40, opacity: 0 } }; // keeps its title in range
      annotations.push({ name: `${"xyz"[j]}axis`, text: axis.title.text.replaceAll("&", "&amp;").replaceAll("＜", "&lt;"), x, y, showarrow: false });
      return [
        { ...flat(grid), ...quiet, mode: "lines", line: { color: axis.gridcolor, width: 0.6 } },
        { ...flat(words.map(([at]) => at)), ...quiet, mode: "text", text: words.map(([, text]) => text) },
        reach,
      ];
    });
    const traces = data.map(({ z, ...trace }, index) => {
      const { x, y, z: depths, marker } = dimlens.plotly.decoded(graph)[index];
      const points = Array.from(x ?? [], (_, row) => [x[row], y[row], depths[row]]);
      const line = trace.line ? { ...trace.line, width: trace.line.width / 2 } : {};
      return { ...trace, ...flat(points), line, marker: marker ? { ...trace.marker, size: marker.size.length ? Array.from(marker.size) : marker.size / 0.6 } : {} };
    });
    const labels = (layout.meta?.labels ?? []).map((label) => ({ ...label, source: label.at, at: seen(label.at).slice(0, 2) }));
    const { scene, ...rest } = layout;
    const bare = { xaxis: { visible: false }, yaxis: { visible: false, scaleanchor: "x" }, margin: { l: 20, r: 20, t: 10, b: 10 } };
    return { data: [...traces.map((trace) => ({ ...trace, zorder: 1 })), ...frame], layout: { ...rest, ...bare, annotations, dragmode: false, meta: { labels } } };
  }

  // Plotly paints a heat map as a bitmap, in which thin rows vanish between their gaps. Here each cell is a rectangle.
  function vectoriseHeatMap(graph) {
    const bitmap = graph.querySelector(".hm image");
    const [only, other] = dimlens.plotly.decoded(graph).filter(({ type }) => type === "heatmap");
    if (!bitmap || other || only.z.length * only.z[0].length > MOST_VECTOR_CELLS) return;
    const { z, zmin, zmax, colorscale } = only;
    const shade = shading({ colorscale, cmin: zmin, cmax: zmax });
    const { frame, toPixels } = dimlens.plotly.projection(graph);
    const inFrame = (at) => toPixels(at).map((value, j) => value - [frame.left, frame.top][j]);
    const pitches = inFrame([1, 1]).map((value, j) => Math.abs(value - inFrame([0, 0])[j]));
    const [width, height] = pitches.map((pitch, j) => pitch - Math.min([only.xgap, only.ygap][j], WIDEST_GAP * pitch));
    const cells = svgElement("g", { "shape-rendering": "crispEdges" });
    for (let row = 0; row < z.length; row++) {
      for (let column = 0; column < z[row].length; column++) {
        const [[x, y], value] = [inFrame([column, row]), z[row][column]];
        if (Number.isFinite(value)) cells.append(svgElement("rect", { x: x - width / 2, y: y - height / 2, width, height, fill: shade(dimlens.basics.clamp(value, zmin, zmax)) }));
      }
    }
    bitmap.replaceWith(cells);
  }

  async function offScreen({ data, layout }, read) {
    const graph = document.body.appendChild(document.createElement("div"));
    Object.assign(graph.style, { position: "fixed", left: "-100000px", top: 0 });
    try {
      await Plotly.newPlot(graph, data, { ...layout, autosize: false, selections: [] }, { staticPlot: true });
      return await read(graph);
    } finally {
      Plotly.purge(graph);
      graph.remove();
    }
  }

  // On axes of equal units Plotly gets a range with one open end wrong, and crops. So that end is taken from a free drawing.
  async function closeRanges({ data, layout }, size) {
    const open = Object.keys(layout).filter((name) => ["min", "max"].includes(layout[name]?.autorange));
    if (!open.length) return;
    const free = { ...structuredClone(layout), ...size };
    for (const name of open) Object.assign(free[name], { range: undefined, autorange: true });
    const ranges = await offScreen({ data, layout: free }, (graph) => open.map((name) => graph.layout[name].range));
    open.forEach((name, j) => {
      const [[low, high], [least, most]] = [layout[name].range, ranges[j]];
      const range = [low ?? (least < high ? least : high - (most - least)), high ?? (most > low ? most : low + (most - least))];
      Object.assign(layout[name], { range, autorange: false });
    });
  }

  const flats = new WeakMap(); // by figure, since starting WebGL is slow
  function flat(figure) {
    if (!figure.layout.scene) return figure;
    const { data, layout } = structuredClone(figure);
    const read = (graph) => new Promise(requestAnimationFrame).then(() => flattened(graph));
    if (!flats.has(figure)) flats.set(figure, offScreen({ data, layout: { ...layout, width: 700, height: 600 } }, read));
    return flats.get(figure);
  }

  // How many pixels of text lie beyond each edge; the names that an axis has `skipped`; and whether
  // any text is `crowded`: too small, or run into the next.
  function fit(graph) {
    const edges = graph.querySelector(".main-svg").getBoundingClientRect();
    const written = (selector) => [...graph.querySelectorAll(selector)].filter((node) => node.textContent.trim());
    const boxes = (selector) => written(selector).map((node) => node.getBoundingClientRect());
    const texts = boxes(".infolayer text, [class*=tick] text");
    const beyond = (side, sign) => Math.ceil(Math.max(0, ...texts.map((box) => sign * (box[side] - edges[side]))));
    const inner = ({ left, right, top, bottom }) => ({ left: left + 3, right: right - 3, top: top + 3, bottom: bottom - 3 });
    const ticks = boxes("[class*=tick] text:not([transform*=rotate]), [class*=tick] text[transform*='90,']").map(inner);
    const skipped = Object.entries(graph.layout).filter(([, axis]) => axis?.labelalias && axis.showticklabels !== false).flatMap(([name, axis]) => {
      const shown = new Set(written(`.${name.replace("axis", "")}tick text`).map(({ dataset }) => dataset.unformatted));
      return Object.values(axis.labelalias).filter((text) => text && !shown.has(text)).map(dimlens.figureEdits.readable);
    });
    const scrolls = [...graph.querySelectorAll(".scrollbar")].some((bar) => Number(bar.getAttribute("height")) > 0);
    const signs = [
      scrolls,
      ticks.some((box, j) => j && dimlens.placement.overlap(box, ticks[j - 1])),
      written(".heatmap-label text").some(({ style }) => parseFloat(style.fontSize) < dimlens.figureEdits.SMALLEST * graph.layout.font.size),
    ];
    return { skipped, crowded: signs.some(Boolean), left: beyond("left", -1), right: beyond("right", 1), top: beyond("top", -1), bottom: scrolls ? 0 : beyond("bottom", 1) };
  }

  // Office programs ignore `paint-order`, and would paint a label's halo over its letters. So it gets a backing instead.
  function backed({ node, box, key, row }, paper) {
    const group = svgElement("g", { "data-label": key, ...(row && { "data-row": row }) });
    for (const name of ["stroke", "stroke-width", "stroke-opacity", "stroke-linejoin", "paint-order"]) node.removeAttribute(name);
    node.replaceWith(group);
    const place = { x: box.left + 1, y: box.top + 2, width: box.right - box.left - 2, height: box.bottom - box.top - 2 };
    group.append(svgElement("rect", { ...place, rx: 2, fill: paper, "fill-opacity": 0.65 }), node);
  }

  // As Plotly reads a scale of evenly spaced "#rrggbb" colours.
  function shading({ colorscale, cmin, cmax }) {
    const stops = colorscale.map(([, colour]) => colour.match(/\w\w/g).map((pair) => parseInt(pair, 16)));
    return (value) => {
      const at = (stops.length - 1) * (cmax > cmin ? (value - cmin) / (cmax - cmin) : 0.5);
      const below = Math.min(Math.floor(at), stops.length - 2);
      return `rgb(${stops[below].map((low, j) => Math.round(low + (at - below) * (stops[below + 1][j] - low)))})`;
    };
  }

  // Plotly takes 0.1 ms a point. So of many it is left only the outermost, which set the axes' ranges, and a model of
  // each look, for `stamp` to copy. Returns the traces that were so thinned, whole.
  function thinned(data) {
    const ofRows = data.filter((trace) => trace.mode === "markers" && trace.customdata?.bdata && !trace.xaxis && trace.visible !== false && trace.cliponaxis !== false);
    return ofRows.flatMap((trace, position) => {
      const { marker } = trace;
      const [x, y, customdata, sizes, shades] = [trace.x, trace.y, trace.customdata, marker.size, marker.color].map((values) => (values?.bdata ? numbers(values) : Array.isArray(values) && values));
      if (x.length < LEAST_STAMPED || ![x, y].every((values) => values.every(Number.isFinite))) return [];
      const [symbols, selected] = [Array.isArray(marker.symbol) && marker.symbol, new Set(trace.selectedpoints)];
      const models = new Map(); // by look, its first point: the largest, where sizes differ
      const modelOf = Array.from(x, (_, j) => {
        const look = `${symbols && symbols[j]}${selected.has(j)}`;
        return models.get(look) ?? models.set(look, j).get(look);
      });
      const kept = [...models.values(), ...[x, y].flatMap((values) => [Math.min, Math.max].map((end) => values.indexOf(end(...values))))];
      const few = (values) => kept.map((j) => values[j]);
      Object.assign(trace, { uid: `stamped${position}`, x: few(x), y: few(y), customdata: undefined, text: undefined });
      Object.assign(marker, sizes && { size: few(sizes) }, shades && { color: few(shades) }, symbols && { symbol: few(symbols) });
      trace.selectedpoints &&= [...kept.keys()].filter((place) => selected.has(kept[place]));
      return [{ uid: trace.uid, x, y, customdata, kept, modelOf, sizes, shades, shade: shades && shading(marker) }];
    });
  }

  // All the `points` of a trace that was thinned, their `looks`, and the `group` of the chart's SVG where they belong.
  function marks(svg, { uid, x, y, kept, modelOf, sizes, shades, shade }, { frame, toPixels }) {
    const group = svg.querySelector(`.trace${uid} .points`);
    const looks = new Map([...group.children].map((node, place) => {
      // As attributes, which can be shared. An opacity of the whole would make each point a layer, slow to draw and save.
      const { opacity = 1, ...look } = Object.fromEntries([...node.style].map((name) => [name, node.style.getPropertyValue(name)]));
      for (const name of ["fill-opacity", "stroke-opacity"]) look[name] = opacity * (look[name] ?? 1);
      return [kept[place], { ...look, d: node.getAttribute("d") }];
    }));
    const points = modelOf.map((model, j) => {
      const [left, top] = toPixels([x[j], y[j]]);
      return { model, left: left - frame.left, top: top - frame.top, scale: sizes && sizes[j] / sizes[model], colour: shades && shade(shades[j]) };
    });
    return { group, looks, points };
  }

  function stamp({ group, looks, points }) {
    const shared = Object.entries(looks.get(0)).filter(([name, value]) => name !== "d" && [...looks.values()].every((look) => look[name] === value));
    for (const [name, value] of shared) {
      group.setAttribute(name, value);
      for (const look of looks.values()) delete look[name];
    }
    const models = new Map([...looks].map(([j, look]) => {
      const { fill, "stroke-width": outline } = { ...Object.fromEntries(shared), ...look };
      return [j, { node: svgElement("path", { ...look, class: "point" }), shaded: fill === "none" ? "stroke" : "fill", outline: parseFloat(outline) }];
    }));
    group.replaceChildren(...points.map(({ model, left, top, scale, colour }) => {
      const { node, shaded, outline } = models.get(model);
      const point = node.cloneNode();
      point.setAttribute("transform", `translate(${left.toFixed(2)},${top.toFixed(2)})${scale === false ? "" : `scale(${scale.toFixed(3)})`}`);
      if (colour) point.setAttribute(shaded, colour);
      if (scale && outline) point.setAttribute("stroke-width", (outline / scale).toFixed(2));
      return point;
    }));
  }

  // What `stamp` would show, as a bitmap with `density` pixels to one of the chart's. A browser lays that out far sooner.
  async function paint(traces, { left, right, top, bottom }, density) {
    const [width, height] = [right - left, bottom - top].map((side) => Math.ceil(side * density));
    const pen = make("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
    for (const { group, looks, points } of traces) {
      const shapes = new Map([...looks].map(([model, { d }]) => [model, new Path2D(d)]));
      for (const point of points) {
        const [look, shape, scale] = [looks.get(point.model), shapes.get(point.model), point.scale === false ? 1 : point.scale];
        const [isOpen, outline] = [look.fill === "none", parseFloat(look["stroke-width"])];
        pen.setTransform(density * scale, 0, 0, density * scale, density * point.left, density * point.top);
        if (!isOpen) Object.assign(pen, { fillStyle: point.colour || look.fill, globalAlpha: look["fill-opacity"] }).fill(shape);
        if (outline) Object.assign(pen, { strokeStyle: (isOpen && point.colour) || look.stroke, globalAlpha: look["stroke-opacity"], lineWidth: outline / scale }).stroke(shape);
      }
      group.replaceChildren();
    }
    const { src } = await loaded(pen.canvas.toDataURL());
    traces[0].group.append(svgElement("image", { href: src, width: width / density, height: height / density }));
  }

  // Traces that lie straight on top of one another can share a bitmap.
  function runs(traces) {
    const starts = [...traces.keys()].filter((j) => !j || traces[j].group.parentNode.previousElementSibling !== traces[j - 1].group.parentNode);
    return starts.map((start, j) => traces.slice(start, starts[j + 1]));
  }

  // Smaller type, within reason, is better than a name left out.
  function labelled(graph, points, isWanted) {
    const { frame, toPixels } = dimlens.plotly.projection(graph);
    const inView = (graph.layout.meta?.labels ?? []).filter(({ at }) => dimlens.placement.isNear(frame, toPixels(at), 0));
    const sizes = inView.map(({ size }) => size ?? 1);
    let outcome;
    for (const share of LABEL_TYPES) {
      inView.forEach((label, j) => (label.size = share * sizes[j]));
      const labels = dimlens.placeLabels(graph, points);
      outcome = { labels, leftOut: inView.filter(({ key, optional }) => !(optional && graph.layout.showlegend !== false) && !labels.some((label) => label.key === key)) };
      if (!outcome.leftOut.some(isWanted)) break;
    }
    return outcome;
  }

  function finished(graph, stamped, isWanted) {
    vectoriseHeatMap(graph);
    if (graph.layout.legend?.title?.side === "left") graph.querySelector(".legendtitletext")?.setAttribute("transform", "translate(0 3)"); // onto the entries' line
    const { frame, toPixels } = dimlens.plotly.projection(graph);
    const ofRows = [...stamped, ...dimlens.plotly.decoded(graph).filter(({ meta, customdata, visible }) => meta && customdata && visible === true)];
    const points = ofRows.flatMap(({ x, y, customdata }) => Array.from(customdata, (row, j) => ({ row, pixel: toPixels([x[j], y[j]]) })));
    const avoided = points.filter((_, j) => j % Math.ceil(points.length / MOST_AVOIDED) === 0);
    const { labels, leftOut } = labelled(graph, avoided.map(({ pixel }) => pixel), isWanted);
    for (const label of labels) backed(label, graph.layout.paper_bgcolor);
    const measured = fit(graph);
    graph.remove(); // making the SVG garbles its gradients' addresses, which the page would then try to fetch
    const chart = document.adoptNode(new DOMParser().parseFromString(dimlens.plotly.svg(graph), "image/svg+xml").documentElement);
    return {
      labels,
      leftOut,
      frame,
      toPixels,
      area: dimlens.plotly.area(graph),
      ranges: Object.fromEntries(Object.entries(graph.layout).map(([name, part]) => [name, part?.range])),
      points,
      ...measured,
      chart,
    };
  }

  // The title or the caption, as lines from the height `top` down.
  function paragraph(texts, { family, color }, size, weight, width, top = 0) {
    const lines = texts.filter(Boolean).flatMap((text) => dimlens.lettering.wrapped(text, `${weight} ${size}px ${family}`, width - 2 * MARGIN));
    const look = { x: MARGIN, "font-family": family, "font-size": size, "font-weight": weight, fill: color };
    const group = svgElement("g", {});
    group.append(...lines.map((line, j) => svgElement("text", { ...look, y: top + (1.4 * j + 1.2) * size }, line)));
    return { group, height: lines.length ? (1.4 * lines.length + 0.4) * size : 0 };
  }

  // No file can hold control characters.
  const printable = (spec) => JSON.parse(JSON.stringify(spec), (_, value) => (typeof value === "string" ? value.toWellFormed().replace(/[\p{Cc}\ufffe\uffff]/gu, " ") : value));

  // `spec` comes from core/export/figures.py. Gives the `svg`, and what the editor needs to know of it; or `cramped`.
  // For a preview in a `sheet`, many points are painted, and `whole()` gives the SVG for a file.
  // The chart is laid out in its usual type and then scaled to the points asked for, so that all keeps its proportions.
  dimlens.drawFigure = async (spec, given = spec.edits, sheet = null) => {
    const edits = dimlens.figureEdits.completed(printable(given));
    const source = printable(await flat(spec.figure));
    const captions = printable(edits.caption ? spec.caption : []);
    await dimlens.typeface?.(JSON.stringify([source, captions, edits]));
    const { font, paper_bgcolor: paper } = source.layout;
    const unit = (edits.font_size * 96) / 72 / font.size / PIXELS_PER_MM; // mm to a pixel of the chart
    const width = edits.width / unit;
    const title = paragraph([edits.title], font, 1.25 * font.size, 700, width);
    const caption = paragraph(captions, font, 0.9 * font.size, 400, width);
    const around = title.height + caption.height;
    const { figure, offers, suitingHeight, tall } = dimlens.figureEdits.applied(source, spec, edits, { width, height: (edits.height ?? Infinity) / unit - around, unit });
    const suiting = (chart) => edits.height ?? Math.min(1200, Math.ceil((chart + around) * unit));
    let millimetres = suiting(suitingHeight);
    if (millimetres / unit - around < LEAST_FRAME) return { cramped: true, offers, edits };

    const stamped = thinned(figure.data);
    await closeRanges(figure, { width: Math.max(LEAST_FRAME, width), height: millimetres / unit - around });
    const isWanted = ({ row, selected }) => !row || selected || edits.labels === "all"; // other rows are named where there is room
    // Plotly makes room for most text. What still sticks out gets a second drawing, further from the edge.
    const draw = ({ left, right, top, bottom }) => {
      const size = { width: Math.max(LEAST_FRAME, Math.floor(width - left - right)), height: Math.max(LEAST_FRAME, Math.floor(millimetres / unit - around - top - bottom)) };
      return offScreen({ data: figure.data, layout: { ...structuredClone(figure.layout), ...size } }, (graph) => finished(graph, stamped, isWanted));
    };
    const sides = ["left", "right", "top", "bottom"];
    let inset = { left: 0, right: 0, top: 0, bottom: 0 };
    let drawn = await draw(inset);
    // Limits on axes of equal units can leave bands of white above and below the plot.
    const spare = edits.height || !figure.layout.yaxis?.scaleanchor ? 0 : drawn.area.height - Math.max(drawn.frame.bottom - drawn.frame.top, tall, LEAST_PLOT);
    if (spare > MARGIN) millimetres = suiting(suitingHeight - spare);
    if (spare > MARGIN || sides.some((side) => drawn[side] > 2)) drawn = await draw((inset = Object.fromEntries(sides.map((side) => [side, drawn[side] > 2 ? drawn[side] + MARGIN : 0]))));

    // A reader cannot see what limits or a zoom have cropped, so the caption says it.
    const cropped = drawn.points.some(({ pixel }) => pixel.every(Number.isFinite) && !dimlens.placement.isNear(drawn.frame, pixel, 1));
    if (cropped && edits.caption && !spec.caption.includes(spec.outside)) return dimlens.drawFigure({ ...spec, caption: [...spec.caption, spec.outside] }, given, sheet);

    const height = millimetres / unit;
    const placed = svgElement("g", { transform: `translate(${inset.left} ${title.height + inset.top})`, class: "figure-plot" });
    placed.append(...[...drawn.chart.children].filter((node) => !node.matches("rect"))); // but for its background
    caption.group.setAttribute("transform", `translate(0 ${height - caption.height})`);
    const svg = svgElement("svg", { width: `${edits.width}mm`, height: `${millimetres}mm`, viewBox: `0 0 ${width} ${height}`, "text-rendering": "geometricPrecision" });
    svg.append(svgElement("rect", { width, height, fill: paper }), title.group, placed, caption.group);
    const whole = () => {
      const copy = svg.cloneNode(true);
      for (const trace of stamped) stamp(marks(copy, trace, drawn));
      return copy;
    };
    const density = sheet && devicePixelRatio * Math.max(unit * PIXELS_PER_MM, Math.min(sheet.clientWidth / width, sheet.clientHeight / height));
    const isPainted = sheet && stamped.flatMap(({ modelOf }) => modelOf).length >= LEAST_PAINTED && width * height * density ** 2 < MOST_PAINTED_PIXELS;
    const shown = isPainted ? svg.cloneNode(true) : whole();
    if (isPainted) await Promise.all(runs(stamped.map((trace) => marks(shown, trace, drawn))).map((run) => paint(run, drawn.frame, density)));
    const lost = [...drawn.skipped, ...drawn.leftOut.filter(isWanted).map(({ text }) => text)];
    const crowded = drawn.crowded || sides.some((side) => drawn[side] > inset[side] + 2);
    const cramped = Math.min(drawn.area.width, drawn.area.height) < LEAST_FRAME;
    return { ...drawn, svg: shown, whole, lost, crowded, cramped, cropped, offers, em: font.size, edits: { ...edits, height: millimetres } };
  };
  dimlens.flattened = flattened;
})();
