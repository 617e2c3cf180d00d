// Applies a user's edits (core/view/figure_edits.py) to any chart's Plotly figure, and says which ones that chart offers.
(() => {
  const dimlens = (window.dimlens ??= {});
  const MM_PER_POINT = 25.4 / 72;
  const SIGNS = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "%": "&#37;", $: "&#36;" }; // as `plain` in charts/parts/base.py
  const LEGENDS = { top: { orientation: "h", x: 0, xanchor: "left", y: 1.01, yanchor: "bottom" }, right: { orientation: "v", x: 1.02, xanchor: "left", y: 1, yanchor: "top" } };

  const plain = (text) => text.replace(/[&<>%$]/g, (sign) => SIGNS[sign]);
  const readable = (markup) => Object.entries(SIGNS).reduceRight((text, [sign, entity]) => text.replaceAll(entity, () => sign), markup.replaceAll("<br>", " "));
  const axesOf = (layout) => Object.entries(layout).filter(([name, axis]) => /^[xy]axis\d*$/.test(name) && axis.visible !== false);
  const fontOf = ({ font }, size = font.size) => `${size}px ${font.family}`;
  const linesOf = (markup) => markup.split("<br>");
  const widthOf = (markup, layout) => Math.max(...linesOf(markup).map((line) => dimlens.lettering.measure(readable(line), fontOf(layout))));
  const broken = (markup, layout, width) => linesOf(markup).flatMap((line) => dimlens.lettering.wrapped(readable(line), fontOf(layout), width)).map(plain).join("<br>");
  const sum = (values) => values.reduce((total, value) => total + value, 0);

  function completed(edits) {
    const width = edits.width ?? 180;
    return { title: "", words: {}, order: [], limits: {}, moved: {}, dpi: 300, font_size: width < 120 ? 7 : width < 220 ? 9 : 14, ...edits, width };
  }

  // Each title that can be reworded, with its `role` and the `key` of its edit.
  function titles({ data, layout }, { figure }) {
    const found = [
      ...axesOf(layout).map(([name, axis]) => [/\d/.test(name) ? "other_axis" : name, axis.title]).filter(([role, title]) => title && (title.text || role !== "other_axis")),
      ...(layout.annotations ?? []).filter(({ text }) => text).map((note) => [figure.layout.scene ? note.name : "name", note]),
      ...data.map((trace) => ["key", (trace.marker ?? trace).colorbar?.title]).filter(([, title]) => title),
      ...(layout.showlegend ? [["legend_title", (layout.legend.title ??= { text: "" })]] : []),
    ];
    return found.map(([role, title]) => ({ role, title, text: readable(title.text ?? ""), key: `${role}:${title.text ?? ""}` }));
  }

  function legend({ data, layout }, spec, edits, width) {
    const rank = ({ key }) => (edits.order.includes(key) ? edits.order.indexOf(key) : edits.order.length);
    const entries = spec.entries.map((entry) => ({ ...entry, text: readable(entry.name) })).toSorted((one, other) => rank(one) - rank(other));
    const listed = entries.filter(({ trace }) => trace !== undefined);
    for (const trace of data) if (trace.visible === "legendonly") trace.visible = false;
    layout.showlegend &&= edits.legend !== "none" && listed.length > 0;
    if (!layout.showlegend) return { entries, above: 0, beside: 0, tall: 0 };

    // One inside the chart stays there. Otherwise it goes above, unless it is long and there is room beside.
    const inside = !edits.legend && layout.legend.xanchor === "right" && width > 500;
    const place = edits.legend ?? (inside || (layout.legend.orientation !== "h" && width > 500) ? "right" : "top");
    const room = place === "top" ? width - 130 : 0.24 * width;
    const traces = listed.map(({ key, name, trace }, position) => {
      const text = Object.hasOwn(edits.words, key) ? plain(edits.words[key]) : name;
      return Object.assign(data[trace], { name: broken(text, layout, room) || " ", legendrank: position + 1, legendgroup: "" });
    });
    const heading = (layout.legend.title.text = broken(layout.legend.title.text, layout, room));
    const [widths, line] = [traces.map(({ name }) => widthOf(name, layout) + 45), 1.3 * layout.font.size];
    const inOneRow = sum(widths) + widthOf(heading, layout) < width - 80;
    const side = place === "top" && inOneRow ? "left" : "top";
    Object.assign(layout.legend, inside ? {} : LEGENDS[place], { maxheight: 1, traceorder: "normal", tracegroupgap: 0, bgcolor: "rgba(0,0,0,0)", title: { text: heading, side, font: layout.font } });
    const heights = traces.map(({ name }) => linesOf(name).length * line + 4);
    const top = heading && side === "top" ? linesOf(heading).length * line + 4 : 0;
    if (place === "right") return { entries, above: 0, beside: inside ? 0 : Math.max(...widths), tall: sum(heights) + top + 20 };
    const rows = inOneRow ? 1 : Math.ceil(widths.length / Math.max(1, Math.floor((width - 70) / Math.max(...widths))));
    return { entries, above: rows * Math.max(...heights) + top + 14, beside: 0, tall: 0 };
  }

  // Sizes keep their ratios, where they stand for a column.
  function points({ data }, edits, width, unit) {
    const traces = data.filter(({ meta, marker, mode }) => meta?.group !== undefined && marker?.size && mode?.includes("markers"));
    if (!traces.length) return null;
    const largest = ({ marker: { size } }) => (typeof size === "number" ? size : numbers(size).reduce((most, one) => Math.max(most, one), 0));
    const usual = (Math.max(...traces.map(largest)) * unit) / MM_PER_POINT;
    const size = edits.point_size ?? Math.max(0.5, Math.round(2 * usual * Math.min(0.85, 0.85 * Math.sqrt(width / 680))) / 2);
    for (const marker of traces.flatMap((trace) => [trace.marker, trace.selected?.marker ?? {}])) {
      if (marker.size) marker.size = typeof marker.size === "number" ? (marker.size * size) / usual : numbers(marker.size).map((one) => (one * size) / usual);
    }
    if (edits.opacity) for (const { marker } of traces) marker.opacity = edits.opacity / 100;
    return { point_size: size, opacity: Math.round(100 * (traces[0].marker.opacity ?? 1)) };
  }

  function numbers(values) {
    if (!values.bdata) return values;
    const kind = { f4: Float32Array, f8: Float64Array, u1: Uint8Array }[values.dtype];
    return Array.from(new kind(Uint8Array.from(atob(values.bdata), (sign) => sign.charCodeAt()).buffer));
  }

  // Limits are in the units that the ticks show, and belong to one axis of one picture.
  function axes({ layout }, edits) {
    const measuring = axesOf(layout).filter(([, axis]) => !axis.ticktext && axis.tickvals?.length !== 0 && axis.showticklabels !== false);
    const grid = measuring.some(([, axis]) => axis.showgrid !== false);
    if (edits.grid !== undefined) for (const [, axis] of measuring) Object.assign(axis, { showgrid: edits.grid, showline: !edits.grid, linecolor: layout.font.color, ticks: edits.grid ? "" : "outside" });
    const limited = layout.xaxis2?.domain || layout.yaxis2?.domain ? [] : measuring.filter(([name, { range }]) => !/\d/.test(name) && !(range?.[0] > range?.[1]));
    const limits = limited.map(([name, axis]) => {
      const key = `${name}:${axis.title?.text}:${layout.uirevision ?? ""}`;
      const [logarithmic, factor] = [axis.type === "log", axis.tickformat?.endsWith("%") ? 100 : 1];
      const ends = edits.limits[key]?.map((end, j) => (end === null ? (axis.range?.[j] ?? null) : logarithmic ? Math.log10(end) : end / factor));
      if (ends) {
        Object.assign(axis, { range: ends, autorange: ends[0] === null ? "min" : ends[1] === null ? "max" : false, dtick: factor > 1 ? undefined : axis.dtick });
        for (const [, each] of limited) each.constrain = "domain"; // or equal units would widen them again
      }
      return { name, key, logarithmic, shown: (end) => (logarithmic ? 10 ** end : end * factor) };
    });
    return { limits, grid: measuring.length ? grid : undefined };
  }

  // Names are broken into lines, never cut. Returns the height that those along each axis need.
  function names({ layout }, width) {
    const line = 1.25 * layout.font.size;
    const named = (letter) => axesOf(layout).filter(([name, axis]) => name[0] === letter && axis.ticktext?.length).map(([, axis]) => axis);
    const widest = (axis) => Math.max(...axis.ticktext.map((text) => widthOf(text, layout)));
    const deepest = (axis) => Math.max(...axis.ticktext.map((text) => linesOf(text).length));
    const [across, down] = [[0], [0]];
    let left = width - 30;
    for (const axis of named("y")) {
      axis.ticktext = axis.ticktext.map((text) => broken(text, layout, 0.38 * width));
      left -= widest(axis);
      down.push(axis.ticktext.length * (deepest(axis) * line + 1));
    }
    for (const axis of named("x")) {
      const room = (left * (axis.domain ? axis.domain[1] - axis.domain[0] : 1)) / axis.ticktext.length - 4;
      const level = room > 6 * line || axis.ticktext.every((text) => readable(text).split(" ").every((word) => widthOf(plain(word), layout) <= room));
      const lines = Math.max(1, Math.floor(room / line));
      axis.ticktext = axis.ticktext.map((text) => broken(text, layout, level ? room : Math.max(10 * line, (1.3 * widthOf(text, layout)) / lines)));
      axis.tickangle = level ? 0 : -90;
      across.push(level ? deepest(axis) * line : widest(axis));
    }
    return { across: sum(across), down: Math.max(...down) };
  }

  // Changes `figure`, for a chart `width` pixels wide, each of `unit` mm.
  function applied(figure, spec, edits, width, unit) {
    const { data, layout } = figure;
    const ruled = axes(figure, edits);
    const texts = titles(figure, spec);
    for (const { key, title } of texts) if (Object.hasOwn(edits.words, key)) title.text = plain(edits.words[key]);
    const { entries, above, beside, tall } = legend(figure, spec, edits, width);
    const { across, down } = names(figure, width);
    const plot = layout.yaxis?.scaleanchor ? Math.min(0.8 * (width - beside - 60), Math.max(spec.height, 0.5 * width) - 20) : Math.min(spec.height - 50, 0.6 * width);
    const inner = Math.max(plot, down, tall);
    const upright = edits.height ? edits.height / unit - above - across - 70 : inner;
    for (const { role, title } of texts.filter(({ role }) => role !== "legend_title")) {
      const room = { xaxis: width - beside - 80, name: 0.25 * width }[role] ?? upright;
      Object.assign(title, { text: broken(title.text ?? "", layout, Math.max(80, spec.figure.layout.scene ? 0.3 * width : room)), font: { ...title.font, size: layout.font.size } });
    }
    for (const trace of data) trace.type = trace.type === "scattergl" ? "scatter" : trace.type;
    for (const label of layout.meta?.labels ?? []) {
      label.key = `${label.text}@${(label.source ?? label.at).map((value) => value.toPrecision(3))}`;
      label.moved = edits.moved[label.key];
    }
    if (layout.yaxis?.title?.text) layout.margin.l = Math.min(layout.margin.l, 50);
    if (spec.figure.layout.showlegend) layout.margin.t = above || 8;
    const offers = { texts, entries, ...ruled, points: points(figure, edits, width, unit) };
    return { figure, offers, suitingHeight: inner + above + across + 56 };
  }

  dimlens.figureEdits = { completed, applied };
})();
