// All that Dimlens reads from inside plotly.js, which has no public way to say where it has drawn things. Plotly's
// version is pinned for this, and tests/browser/test_private.py checks each of these against what is on screen.
(() => {
  const multiply = (vector, matrix) => [0, 1, 2, 3].map((row) => vector.reduce((sum, value, j) => sum + matrix[4 * j + row] * value, 0));

  // `frame` is the plot's area within the chart. `toPixels` takes a point of the data there; in 3D it adds the depth.
  function projection({ _fullLayout: { xaxis, yaxis, scene, _size: { l, t, w, h } } }) {
    if (!scene?._scene) {
      const frame = { left: xaxis._offset, right: xaxis._offset + xaxis._length, top: yaxis._offset, bottom: yaxis._offset + yaxis._length };
      return {
        frame,
        toPixels: ([x, y]) => [frame.left + xaxis.l2p(x), frame.top + yaxis.l2p(y)],
        toData: ([x, y]) => [xaxis.p2l(x - frame.left), yaxis.p2l(y - frame.top)],
      };
    }
    const { dataScale, glplot } = scene._scene;
    const { model, view, projection: lens } = glplot.cameraParams;
    const toPixels = (at) => {
      const [x, y, , depth] = [model, view, lens].reduce(multiply, [...at.map((value, j) => value * dataScale[j]), 1]);
      return [l + (w * (1 + x / depth)) / 2, t + (h * (1 - y / depth)) / 2, depth];
    };
    return { frame: { left: l, right: l + w, top: t, bottom: t + h }, toPixels };
  }

  // For each axis of a 3D chart, its ends and ticks in the data's units.
  function sides({ _fullLayout: { scene: { _scene: { dataScale, glplot } } } }) {
    return dataScale.map((scale, j) => ({
      ends: glplot.bounds.map((corner) => corner[j] / scale),
      ticks: glplot.axes.ticks[j].map(({ x, text }) => ({ at: x / scale, text })),
    }));
  }

  dimlens.plotly = {
    projection,
    sides,
    size: ({ _fullLayout: { width, height } }) => ({ width, height }),
    area: ({ _fullLayout: { _size: { w, h } } }) => ({ width: w, height: h }), // within the margins
    decoded: (graph) => graph._fullData, // the traces with their binary arrays as numbers
    svg: (graph) => Plotly.Snapshot.toSVG(graph), // `toImage` would draw afresh, without the labels
  };
})();
