// What several scripts need. Dash loads them in the order of their names, so this one comes first.
(() => {
  const dimlens = (window.dimlens ??= {});
  const SVG = "http://www.w3.org/2000/svg";
  const ARRAYS = { f4: Float32Array, f8: Float64Array, u4: Uint32Array, i2: Int16Array };

  const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const randomId = () => crypto.getRandomValues(new Uint32Array(2)).join("");

  // An array as `binary` in core/charts/parts/base.py sends it.
  function numbers({ dtype, bdata }) {
    const text = atob(bdata);
    return new ARRAYS[dtype](new Uint8Array(text.length).map((_, j) => text.charCodeAt(j)).buffer);
  }

  function make(name, properties = {}, ...children) {
    const made = Object.assign(document.createElement(name), properties);
    made.append(...children.flat().filter(Boolean));
    return made;
  }

  const button = (label, onclick, look = "", more = {}) => make("button", { type: "button", className: `button ${look}`, onclick, ...more }, label);

  function svgElement(name, attributes = {}, text = "") {
    const made = document.createElementNS(SVG, name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.textContent = text;
    return made;
  }

  // Where a pointer or a finger is, in pixels from the corner of a chart.
  function pixelIn(graph, { clientX, clientY }) {
    const { left, top } = graph.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  const showAll = (graph) => Plotly.relayout(graph, { "xaxis.autorange": true, "yaxis.autorange": true });
  const slotOf = (element) => element?.closest("[data-slot]")?.id ?? "dialog"; // which Mantine draws outside its slot

  // An error whose message is for the user.
  const refusal = (message) => Object.assign(new Error(), { told: message });

  // Offers functions to the `ClientsideFunction`s of callbacks/redraw.py.
  const forDash = (functions) => Object.assign(((window.dash_clientside ??= {}).dimlens ??= {}), functions);

  dimlens.basics = { clamp, sum, randomId, numbers, make, button, svgElement, pixelIn, showAll, slotOf, refusal, forDash };
})();
