// Beside a pinned map, a legend that only the current one has gets a column of its own, so that the two are equally large.
addEventListener("dimlens:labelled", ({ target }) => {
  if (!target.closest("#pinned, #map-card")) return;
  const legendWidth = (slot) => {
    const graph = document.querySelector(`${slot} .js-plotly-plot`);
    return graph?.layout?.legend?.orientation === "h" ? 0 : (graph?.querySelector(".legend .bg")?.getBBox().width ?? 0);
  };
  document.documentElement.style.setProperty("--legend", `${Math.max(0, Math.round(legendWidth("#map-card") - legendWidth("#pinned")))}px`);
});
