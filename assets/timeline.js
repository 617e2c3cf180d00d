// The slider through time, and Play. While time moves, each map is drawn here from its `layout.meta.film`, which
// core/charts/parts/row_layers.py makes. The moment at which it stops goes into the state.
(() => {
  const { clamp, numbers, make } = dimlens.basics;
  const root = document.documentElement;
  const WHOLE_PLAY_MS = 8000;
  const [SHORTEST_MS, LONGEST_MS] = [60, 600]; // of a frame
  const slider = make("input", { type: "range", min: 0 });
  const readout = make("output");
  const decodedFilms = new WeakMap();
  let track, timer, frameAsked;
  let ahead = false; // whether the maps show a moment that the state has yet to hear of

  function decoded(node) {
    if (node?.bdata !== undefined) return [...numbers(node)];
    if (Array.isArray(node)) return node.map(decoded);
    return node && typeof node === "object" ? Object.fromEntries(Object.entries(node).map(([key, part]) => [key, decoded(part)])) : node;
  }

  // A point is there `during` one step, and a line's corner ever `since` one.
  function traceAt({ during, since, ...trace }, step) {
    const kept = (during ?? since).flatMap((when, j) => ((during ? when === step : when <= step) ? [j] : []));
    const cut = (holder, keys) => ({ ...holder, ...Object.fromEntries(keys.filter((key) => Array.isArray(holder[key])).map((key) => [key, kept.map((j) => holder[key][j])])) });
    const now = cut(trace, ["x", "y", "z", "customdata"]);
    if (trace.marker) now.marker = cut(trace.marker, ["color", "size", "symbol"]);
    const selected = new Set(trace.selectedpoints);
    if (trace.selectedpoints) now.selectedpoints = kept.flatMap((j, place) => (selected.has(j) ? [place] : []));
    return now;
  }

  function drawMoment(graph, moment) {
    const { data, layout } = graph;
    const { film } = layout.meta;
    if (!decodedFilms.has(film)) decodedFilms.set(film, decoded(film.traces));
    const { step = -2, labels = [], title = { visible: false } } = film.frames.find((frame) => frame.moment === moment) ?? {};
    const traces = [...decodedFilms.get(film).map((trace) => traceAt(trace, step)), ...data.slice(-film.stillTraces)];
    const meta = { ...layout.meta, moment, labels: [...labels.filter(({ centred }) => centred), ...film.stillLabels, ...labels.filter(({ centred }) => !centred)] };
    Plotly.react(graph, traces, { ...layout, meta, images: [], selections: [], selectionrevision: moment, annotations: [title, ...layout.annotations.slice(1)] });
  }

  function tell(name) {
    readout.textContent = name;
    slider.setAttribute("aria-valuetext", name);
  }

  function move() {
    ahead = true;
    slider.parentNode.classList.remove("all");
    tell(track.names[slider.value]);
    frameAsked ??= requestAnimationFrame(() => {
      frameAsked = null;
      for (const graph of document.querySelectorAll("#map-tab .js-plotly-plot")) {
        if (graph.layout?.meta?.film) drawMoment(graph, track.moments[slider.value]);
      }
    });
  }

  function stop() {
    clearTimeout(timer);
    root.classList.remove("playing");
    if (!ahead) return;
    ahead = false;
    // The maps are no longer as the server drew them, even if they are back at the same moment.
    for (const slot of ["map-card", "pinned"]) dimlens.edit({ "view.moment": track.moments[slider.value] }, slot);
  }

  function advance(to) {
    slider.value = to;
    move();
    const pause = clamp(WHOLE_PLAY_MS / track.moments.length, SHORTEST_MS, LONGEST_MS);
    timer = setTimeout(() => (to < Number(slider.max) ? advance(to + 1) : stop()), pause);
  }

  (dimlens.commands ??= {}).play = () => {
    if (!root.classList.toggle("playing")) return stop();
    advance(slider.value === slider.max ? 0 : Number(slider.value));
  };

  slider.addEventListener("input", () => (clearTimeout(timer), root.classList.remove("playing"), move()));
  for (const name of ["change", "pointerup", "pointercancel"]) slider.addEventListener(name, stop);
  // Whatever else the user does is meant for the moment that they see.
  const pauses = ({ target, key }) => key !== "Tab" && !target.closest("#play") && root.classList.contains("playing") && stop();
  for (const name of ["pointerdown", "keydown"]) addEventListener(name, pauses, true);

  function follow() {
    const holder = document.getElementById("time-track");
    if (!holder) return ((ahead = false), stop());
    if (slider.parentNode !== holder) holder.replaceChildren(slider, readout);
    if (ahead) return;
    track = JSON.parse(holder.dataset.track);
    slider.max = track.moments.length - 1;
    slider.value = track.at ?? slider.max;
    slider.ariaLabel = track.title;
    holder.classList.toggle("all", track.at === null);
    holder.style.setProperty("--letters", Math.max(...[track.title.slice(0, 10), ...track.names].map((name) => new TextEncoder().encode(name).length)) + 1);
    tell(track.names[track.at] ?? track.title);
  }

  // The slider's own changes are no news.
  const watcher = new MutationObserver((changes) => changes.some(({ type, target }) => type === "attributes" || !target.closest("#time-track")) && follow());
  addEventListener("DOMContentLoaded", async () => {
    await dimlens.mounted;
    watcher.observe(document.getElementById("map-controls"), { childList: true, subtree: true, attributeFilter: ["data-track"] });
    follow();
  });
})();
