// Takes back the browser's own parsing of numbers. components/index.py has this run before Dash's polyfill, which
// swaps in a slow copy even where the original is sound: drawing a chart then takes a sixth longer.
(() => {
  const { parseFloat, parseInt } = window;
  const { trim } = String.prototype;
  addEventListener("DOMContentLoaded", () => {
    Object.assign(window, { parseFloat, parseInt });
    Object.assign(String.prototype, { trim });
  });
})();
