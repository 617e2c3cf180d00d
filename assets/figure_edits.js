// Applies a user's edits (core/view/figure_edits.py) to any chart's Plotly figure, and says which ones that chart offers.
(() => {
  const { sum } = dimlens.basics;
  const MM_PER_POINT = 25.4 / 72;
  const SMALLEST = 0.55; // type that can be read, as a share of the figure's
  const PAGE_MM = 230; // the height that a figure keeps within, if it can
  const MARGINS = 56; // pixels above and below a plot
  const SIZE_KEY = "size key"; // the name of its parts, from charts/parts/marks.py
  const ROLES = { xaxis: "xaxis", yaxis: "yaxis", zaxis: "zaxis", [SIZE_KEY]: "size_key" }; // of annotations, by name
  const SIGNS = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "%": "&#37;", $: "&#36;" }; // as `plain` in charts/parts/base.py
  const LEGENDS = {
    top: { orientation: "h", xref: "paper", x: 0, xanchor: "left", y: 1.01, yanchor: "bottom" },
    right: { orientation: "v", xref: "paper", x: 1.02, xanchor: "left", y: 1, yanchor: "top" },
    edge: { orientation: "v", xref: "container", x: 1, xanchor: "right", y: 1, yanchor: "top" }, // beyond an axis on the right
  };

  const plain = (text) => text.replace(/[&<>%$]/g, (sign) => SIGNS[sign]);
  const readable = (markup) => Object.entries(SIGNS).reduceRight((text, [sign, entity]) => text.replaceAll(entity, () => sign), markup.replaceAll("<br>", " ").replace(/<.*?>/g, ""));
  const axesOf = (layout) => Object.entries(layout).filter(([name, axis]) => /^[xy]axis\d*$/.test(name) && axis.visible !== false);
  const roleOf = (axisName) => (/\d/.test(axisName) ? "other_axis" : axisName);
  const linesOf = (markup) => markup.split("<br>");
  const isBold = (line) => line.startsWith("<b>");
  const fontOf = ({ font }, line) => `${isBold(line) ? 700 : 400} ${font.size}px ${font.family}`;
  const widthOf = (markup, layout) => Math.max(...linesOf(markup).map((line) => dimlens.lettering.measure(readable(line), fontOf(layout, line))));
  const brokenLine = (line, layout, width) => dimlens.lettering.wrapped(readable(line), fontOf(layout, line), width).map((part) => (isBold(line) ? `<b>${plain(part)}</b>` : plain(part)));
  const broken = (markup, layout, width) => linesOf(markup).flatMap((line) => brokenLine(line, layout, width)).join("<br>");

  function completed(edits) {
    const width = edits.width ?? 180;
    return { title: "", words: {}, limits: {}, moved: {}, dpi: 300, font_size: width < 120 ? 7 : width < 220 ? 9 : 14, ...edits, width };
  }

  // Each title that can be reworded, with its `role` and the `key` of its edit. A map's axis has a `lasting` key too,
  // which outlasts a new name for its component.
  function titles({ data, layout }) {
    const headings = data.map((trace) => trace.legendgrouptitle).filter((title) => title?.text);
    if (headings.length && layout.legend.title?.text) headings.unshift(layout.legend.title);
    const found = [
      ...axesOf(layout).map(([name, axis]) => [roleOf(name), axis.title]).filter(([role, title]) => title && (title.text || (role !== "other_axis" && !layout.xaxis2))),
      ...(layout.annotations ?? []).filter(({ text }) => /\p{L}/u.test(text ?? "")).map((note) => [ROLES[note.name] ?? "name", note]),
      ...data.map((trace) => ["key", (trace.marker ?? trace).colorbar?.title]).filter(([, title]) => title),
      ...(layout.showlegend ? (headings.length ? headings : [(layout.legend.title ??= { text: "" })]).map((title) => ["legend_title", title]) : []),
    ];
    const lasting = (role) => (/^[xyz]axis$/.test(role) && layout.meta?.selects && layout.uirevision ? `axis:${role}:${layout.uirevision}` : undefined);
    return found.map(([role, title]) => ({ role, title, text: readable(title.text ?? ""), key: `${role}:${title.text ?? ""}`, lasting: lasting(role) }));
  }

  const reworded = (words, { key, lasting }) => [lasting, key].filter((one) => one && Object.hasOwn(words ?? {}, one)).map((one) => words[one])[0];

  // A group that is named along an axis, and not in the legend, is reworded there.
  function rewordTicks(layout, entry, words) {
    const ticks = axesOf(layout).map(([, axis]) => axis.ticktext).find((texts) => texts?.includes(entry.name));
    entry.onAxis = Boolean(ticks);
    if (ticks && Object.hasOwn(words, entry.key)) ticks[ticks.indexOf(entry.name)] = plain(words[entry.key]);
  }

  // Plotly would give a legend that is too tall a scroll bar, so it becomes several, side by side. Returns their width.
  function inColumns(layout, traces, widths, rows, width) {
    const columns = Math.ceil(traces.length / rows);
    const [each, across] = [Math.ceil(traces.length / columns), Math.max(...widths)];
    const { title, ...look } = layout.legend;
    traces.forEach((trace, j) => {
      const column = Math.floor(j / each);
      trace.legend = column ? `legend${column + 1}` : "legend";
      const place = { xref: "container", xanchor: "left", x: Math.max(0, 1 - ((columns - column) * across) / width) };
      layout[trace.legend] = { ...look, ...place, title: { ...title, text: column ? title.text && " " : title.text } };
    });
    return columns * across;
  }

  function legend({ data, layout }, spec, edits, width, height) {
    const entries = spec.entries.map((entry) => ({ ...entry, text: readable(entry.name) }));
    const listed = entries.filter(({ trace }) => trace !== undefined);
    for (const entry of entries.filter(({ trace }) => trace === undefined)) rewordTicks(layout, entry, edits.words);
    for (const trace of data) if (trace.visible === "legendonly") trace.visible = false;
    layout.showlegend &&= edits.legend !== "none" && listed.length > 0;
    if (!layout.showlegend) return { entries, above: 0, beside: 0, tall: 0 };

    // Unless the user moves it, one that the chart has placed for itself stays. A long one goes beside, if there is room.
    const grouped = data.some((trace) => trace.legendgrouptitle?.text);
    const inside = layout.legend.xanchor === "right" && !layout.legend.xref && width > 500;
    const stays = !edits.legend && inside;
    const place = edits.legend ?? (layout.legend.orientation !== "h" && width > 500 ? "right" : "top");
    const room = place === "top" ? width - 130 : 0.22 * width;
    const traces = listed.map(({ key, name, trace }, position) => {
      const text = Object.hasOwn(edits.words, key) ? plain(edits.words[key]) : name;
      return Object.assign(data[trace], { name: broken(text, layout, room) || " ", legendrank: position + 1 });
    });
    const titles = [(layout.legend.title ??= {}), ...traces.map((trace) => trace.legendgrouptitle).filter(Boolean)];
    for (const title of titles) title.text = broken(title.text ?? "", layout, room);
    const [heading, line] = [titles[0].text, 1.3 * layout.font.size];
    const widths = traces.map(({ name }) => widthOf(name, layout) + 45);
    const inOneRow = !grouped && sum(widths) + widthOf(heading, layout) < width - 80;
    const side = place === "top" && inOneRow ? "left" : "top";
    const whole = { maxheight: 1, traceorder: grouped ? "grouped" : "normal", bgcolor: "rgba(0,0,0,0)", title: { text: heading, side, font: layout.font } };
    Object.assign(layout.legend, stays ? {} : LEGENDS[axesOf(layout).some(([, axis]) => axis.side === "right") && place === "right" ? "edge" : place], whole);

    const heightOf = (text) => (text ? linesOf(text).length * line + 4 : 0);
    const sections = Object.values(Object.groupBy(traces, ({ legendgroup }) => (grouped ? legendgroup : "")));
    const depths = sections.map((section) => sum(section.map(({ name }) => heightOf(name))) + heightOf(section[0].legendgrouptitle?.text) + 10);
    const top = side === "top" ? heightOf(heading) : 0;
    const tall = sum(depths) + top + 10;
    if (place === "right" && !stays && tall > height) {
      const rows = Math.floor((height - top - 10) / ((1.04 * sum(depths)) / traces.length));
      return { entries, above: 0, beside: inColumns(layout, traces, widths, Math.max(1, rows), width), tall: 0 };
    }
    if (place === "right") return { entries, above: 0, beside: stays ? 0 : Math.max(...widths), tall };
    const inRow = inOneRow ? Infinity : Math.max(1, Math.floor((width - 70) / Math.max(...widths)));
    const blocks = grouped ? depths : traces.map(({ name }) => heightOf(name));
    return { entries, above: Math.max(1, Math.ceil(blocks.length / inRow)) * Math.max(...blocks) + top + 12, beside: 0, tall: 0 };
  }

  // Lays the key of sizes out afresh, its circles `factor` times as large. Returns the height that it takes.
  function sizeKey(layout, factor, width) {
    const [circles, [title, ...texts]] = [layout.shapes, layout.annotations].map((all) => (all ?? []).filter(({ name }) => name === SIZE_KEY));
    if (!title) return 0;
    const depth = ({ text }) => linesOf(text).length * 1.3 * layout.font.size;
    const diameters = circles.map(({ x0, x1 }) => factor * (x1 - x0));
    for (const one of texts) one.text = broken(one.text, layout, Math.max(40, (width - 80 - sum(diameters)) / texts.length - 20));
    const [top, tall] = [-title.yshift - 8, Math.max(0, ...diameters, ...texts.map(depth))];
    const middle = -top - depth(title) - 4 - tall / 2;
    let left = 0;
    for (const [j, diameter] of diameters.entries()) {
      Object.assign(circles[j], { x0: left, x1: left + diameter, y0: middle - diameter / 2, y1: middle + diameter / 2 });
      Object.assign(texts[j], { xshift: left + diameter + 2, yshift: middle, align: "left" });
      left += diameter + widthOf(texts[j].text, layout) + 20;
    }
    Object.assign(title, { yshift: -top - depth(title) / 2, align: "left" });
    layout.margin.b = tall / 2 - middle + 6;
    return layout.margin.b - top;
  }

  // Where sizes stand for a column, `point_size` is the largest one's. `factor` is by how much all have grown.
  function points({ data, layout }, edits, width, unit) {
    const traces = data.filter(({ meta, marker, mode }) => meta?.group !== undefined && marker?.size && mode?.includes("markers"));
    if (!traces.length) return null;
    if (edits.opacity) for (const { marker } of traces) marker.opacity = edits.opacity / 100;
    const keyed = (layout.shapes ?? []).filter(({ name }) => name === SIZE_KEY).map(({ x0, x1 }) => x1 - x0);
    const usual = ((keyed.length ? Math.max(...keyed) : traces[0].marker.size) * unit) / MM_PER_POINT;
    const size = edits.point_size ?? Math.max(0.5, Math.round(2 * 0.85 * usual * Math.min(1, Math.sqrt(width / 680))) / 2);
    const factor = size / usual;
    for (const marker of traces.flatMap((trace) => [trace.marker, trace.selected?.marker])) {
      if (marker?.size) Object.assign(marker, keyed.length ? { sizeref: 1 / factor } : { size: marker.size * factor });
    }
    return { opacity: Math.round(100 * (traces[0].marker.opacity ?? 1)), point_size: size, factor, largest: keyed.length > 0 };
  }

  function setRange(layout, name, range) {
    const axis = layout[name];
    // A second scale on the same plot reads the same marks, so it must follow.
    for (const [, other] of axesOf(layout).filter(([, { overlaying }]) => axis.range && overlaying === name.replace("axis", ""))) {
      const stretch = other.range && (other.range[1] - other.range[0]) / (axis.range[1] - axis.range[0]);
      if (stretch) other.range = range.map((end) => other.range[0] + stretch * (end - axis.range[0]));
    }
    Object.assign(axis, { range, autorange: range[0] === null ? "min" : range[1] === null ? "max" : false });
    for (const [, each] of axesOf(layout)) each.constrain = "domain"; // or equal units would widen it again
  }

  // Limits are in the units that the ticks show, and belong to one axis of one picture.
  function axes({ layout }, edits) {
    const measuring = axesOf(layout).filter(([, axis]) => !(axis.ticktext || axis.labelalias || axis.overlaying || axis.tickvals?.length === 0 || axis.showticklabels === false));
    const grid = measuring.length ? measuring.some(([, axis]) => axis.showgrid !== false) : undefined;
    if (layout.xaxis?.autorange === false) for (const [, axis] of measuring) axis.constrain = "domain"; // just what was zoomed to
    const ruling = { showgrid: edits.grid, showline: !edits.grid, linecolor: layout.font.color, ticks: edits.grid ? "" : "outside" };
    if (edits.grid !== undefined) for (const [, axis] of measuring) Object.assign(axis, ruling);
    const limits = measuring.filter(([, { title, range }]) => title?.text && !(range?.[0] > range?.[1])).map(([name, axis]) => {
      const key = `${name}:${layout.uirevision ?? axis.title.text}`; // a map's outlast a new name or language
      const [logarithmic, factor] = [axis.type === "log", axis.tickformat?.endsWith("%") ? 100 : 1];
      const ends = edits.limits[key]?.map((end, j) => (end === null ? (axis.range?.[j] ?? null) : logarithmic ? Math.log10(end) : end / factor));
      if (ends) setRange(layout, name, ends);
      return { name, role: roleOf(name), key, logarithmic, shown: (end) => (logarithmic ? 10 ** end : end * factor) };
    });
    return { limits, grid };
  }

  // Names are broken into lines, never cut. Returns the height that those along each axis need, which is made
  // no more than `height` where smaller type will do that.
  function names({ data, layout }, width, height) {
    const holder = (axis) => axis.ticktext ?? axis.labelalias ?? [];
    const named = (letter) => axesOf(layout).filter(([name, axis]) => name[0] === letter && axis.showticklabels !== false && Object.keys(holder(axis)).length);
    const described = ([, axis]) => {
      const type = { font: { ...layout.font, ...axis.tickfont } };
      const texts = () => Object.values(holder(axis));
      return {
        axis,
        type,
        texts,
        line: 1.3 * type.font.size,
        widest: () => Math.max(...texts().map((text) => widthOf(text, type))),
        deepest: () => Math.max(...texts().map((text) => linesOf(text).length)),
        breakAt: (room) => Object.entries(holder(axis)).forEach(([place, text]) => (holder(axis)[place] = broken(text, type, room(text)))),
      };
    };
    const places = ({ axis, texts }) => (axis.labelalias && axis.range ? Math.abs(axis.range[1] - axis.range[0]) : texts().length);
    // Smaller type, within reason, is better than every second name.
    const shrunk = ({ axis, type }, pitch) => {
      const size = Math.min(type.font.size, pitch / 1.1);
      return size >= SMALLEST * layout.font.size && Object.assign(axis, { tickfont: { ...axis.tickfont, size } }, axis.labelalias && { tickmode: "linear", dtick: 1 });
    };
    const across = [0];
    const keyBeside = data.some(({ colorbar }) => colorbar && colorbar.orientation !== "h");
    let left = width - (named("y").length ? 30 : 75) - (keyBeside ? 80 : 0);
    for (const side of named("y").map(described)) {
      side.breakAt(() => 0.38 * width);
      left -= side.widest();
    }
    for (const side of named("x").map(described)) {
      const room = left / places(side) - 4;
      const fits = (word) => widthOf(`<b>${plain(word)}`, side.type) <= room;
      const level = side.axis.tickangle !== -90 && (room > 6 * side.line || side.texts().every((text) => readable(text).split(" ").every(fits)));
      const lines = Math.max(1, Math.floor(room / side.line));
      if (!level) shrunk(side, room + 4);
      side.breakAt((text) => (level ? room : Math.max(10 * side.line, (1.3 * widthOf(text, side.type)) / lines)));
      side.axis.tickangle = level ? 0 : -90;
      across.push(level ? side.deepest() * side.line : side.widest());
    }
    const room = height - Math.max(...across);
    const down = named("y").map(described).map((side) => {
      const [[low, high], needed] = [side.axis.domain ?? [0, 1], places(side) * (side.deepest() * side.line + 1)];
      return needed > room && shrunk(side, ((high - low) * room) / places(side) / side.deepest()) ? room : needed;
    });
    return { across: Math.max(...across), down: Math.max(0, ...down) };
  }

  // Those of a 3D view lie among the points, where other labels must keep clear of them and the user may move them.
  function axisTitlesAsLabels(layout) {
    const { true: axisTitles = [], false: others } = Object.groupBy(layout.annotations, ({ name }) => /^[xyz]axis$/.test(name));
    layout.annotations = others;
    layout.meta.labels.unshift(...axisTitles.filter(({ text }) => text).map(({ text, x, y }) => ({ text: readable(text), at: [x, y], centred: true })));
  }

  // Changes `figure`, for a chart of `width` by `height` pixels, each of `unit` mm. A height that is free is infinite.
  function applied(figure, spec, edits, { width, height, unit }) {
    const { data, layout } = figure;
    const ruled = axes(figure, edits);
    const texts = titles(figure);
    for (const text of texts) if (reworded(edits.words, text) !== undefined) text.title.text = plain(reworded(edits.words, text));
    if (spec.figure.layout.scene) axisTitlesAsLabels(layout);
    const { entries, above, beside, tall } = legend(figure, spec, edits, width, height - 10);
    const { across, down } = names(figure, width - beside, (edits.height ? height : PAGE_MM / unit) - above - MARGINS);
    const plot = layout.yaxis?.scaleanchor ? Math.min(0.8 * (width - beside - 60), Math.max(spec.height, 0.5 * width) - 20) : Math.min(spec.height - 50, 0.6 * width);
    const inner = Math.max(plot, down, tall);
    const upright = edits.height ? height - above - across - 70 : inner;
    for (const { role, title } of texts.filter(({ role }) => role !== "legend_title")) {
      const room = { xaxis: width - beside - 80, size_key: width - 80, name: layout.xaxis2 ? 0.22 * width : width - 80 }[role] ?? upright;
      Object.assign(title, { text: broken(title.text ?? "", layout, Math.max(80, room)), font: { ...title.font, ...(role.endsWith("axis") && { size: layout.font.size }) } });
    }
    for (const trace of data) trace.type = trace.type === "scattergl" ? "scatter" : trace.type;
    // A label is known by its point, so that it stays where it was put when its text changes.
    const pointOf = ({ row, source, at }) => `${row ?? ""}@${(source ?? at).map((value) => value.toPrecision(3))}`;
    for (const [point, labels] of Map.groupBy(layout.meta?.labels ?? [], pointOf)) {
      labels.forEach((label, j) => Object.assign(label, { key: `${point}/${j}`, moved: edits.moved[`${point}/${j}`] }));
    }
    if (layout.meta) layout.meta.namesAll = Boolean(edits.labels);
    if (layout.yaxis?.title?.text) layout.margin.l = Math.min(layout.margin.l, 50);
    if (spec.figure.layout.showlegend) layout.margin.t = above || 8;
    const offers = { texts: [...new Map(texts.map((text) => [text.key, text])).values()], entries, ...ruled, points: points(figure, edits, width, unit) };
    const below = sizeKey(layout, offers.points?.factor ?? 1, width);
    return { figure, offers, suitingHeight: inner + above + across + below + MARGINS, tall };
  }

  dimlens.figureEdits = { completed, applied, reworded, readable, SMALLEST };
})();
