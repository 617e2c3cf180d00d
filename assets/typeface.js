// A chart is laid out by the size of its text, and Plotly remembers what it has measured: so the typeface comes first.
(() => {
  const FAMILY = '"Noto Sans JP"';
  const LONGEST_WAIT_MS = 2000; // on a slow line, the system's font will do

  // Resolves once the parts of the typeface that `text` needs have come, or have failed to.
  dimlens.typeface = (text = "") => {
    const characters = [...new Set(`a${text.replace(/[ -~]+/g, "")}`)].join("");
    const loads = ["normal", "bold"].map((weight) => document.fonts.load(`${weight} 1em ${FAMILY}`, characters));
    return Promise.race([Promise.allSettled(loads), dimlens.pause(LONGEST_WAIT_MS)]);
  };

  addEventListener("DOMContentLoaded", () => dimlens.typeface()); // while the first analysis is on its way
  document.fonts.addEventListener("loadingdone", () => document.querySelectorAll(".js-plotly-plot").forEach((graph) => graph.layout && dimlens.placeLabels(graph)));
})();
