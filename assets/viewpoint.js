// Records how each map is zoomed or turned, so that figures, projects and links show the same.
(() => {
  const KEPT = 4; // as many maps as one tab shows

  // To be told of each of a graph's "plotly_relayout" events. It is no step for Undo.
  dimlens.keepViewpoint = (graph, changes) => {
    const { uirevision: of, xaxis, yaxis, meta } = graph.layout;
    const turned = changes["scene.camera"];
    if (!of || !(turned || Object.keys(changes).some((key) => /^[xy]axis\.(auto)?range/.test(key)))) return;
    const others = (dimlens.state().view?.viewpoints ?? []).filter((other) => other.of !== of);
    const own = turned ? [{ of, camera: { eye: turned.eye, center: turned.center, up: turned.up } }] : xaxis.autorange === true ? [] : [{ of, x: xaxis.range, y: yaxis.range }];
    const viewpoints = [...own, ...others].slice(0, KEPT);
    dimlens.amend({ "view.viewpoints": viewpoints.length ? viewpoints : null });
    if (meta?.refines) dimlens.redraw(); // the server has more points for a smaller window
  };
})();
