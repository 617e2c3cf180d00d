// The first lesson's toy: an axis through a cloud of points, their projections on it, and the variance of those.
(() => {
  const { make, button, svgElement } = dimlens.basics;
  const REACH = 100;
  const SLOP = 8; // pixels that a finger moves without meaning to
  const SNAP_MS = 700;

  const add = (parent, ...parts) => parent.appendChild(svgElement(...parts));

  function build(holder, { points, colours, covariance: [[xx, xy], [, yy]], names, words }) {
    const variance = (angle) => xx * Math.cos(angle) ** 2 + 2 * xy * Math.cos(angle) * Math.sin(angle) + yy * Math.sin(angle) ** 2;
    const halfTurn = (angle) => ((angle % Math.PI) + Math.PI) % Math.PI;
    const best = halfTurn(Math.atan2(2 * xy, xx - yy) / 2);
    const scale = (0.9 * REACH) / Math.max(...points.map((point) => Math.hypot(...point)));
    const places = points.map(([x, y]) => [x * scale, -y * scale]);
    const radius = points.length < 30 ? 3.5 : 1.6;

    holder.replaceChildren();
    const cloud = add(holder, "svg", { viewBox: "-112 -112 224 224", class: "cloud", "aria-hidden": true });
    add(cloud, "path", { d: "M-100 0H100M0-100V100", class: "guide" });
    const drops = add(cloud, "path", { class: "drops" });
    const axis = add(cloud, "path", { class: "axis" });
    places.forEach(([cx, cy], row) => add(cloud, "circle", { cx, cy, r: radius, fill: colours[row] }));
    const feet = add(cloud, "path", { class: "feet", "stroke-width": 1.7 * radius });
    const handle = add(cloud, "circle", { r: 6, class: "handle" });
    add(cloud, "text", { x: 110, y: 109, "text-anchor": "end" }, `${names[0]} →`);
    add(cloud, "text", { x: -110, y: -103 }, `↑ ${names[1]}`);

    const panel = holder.appendChild(make("div", { className: "dial" }));
    const readout = panel.appendChild(make("div"));
    const curve = add(panel, "svg", { viewBox: "-5 -6 190 72", "aria-hidden": true });
    const onCurve = (angle) => [(180 * angle) / Math.PI, 60 * (1 - variance(angle) / (xx + yy))];
    add(curve, "path", { d: "M0 0V60H180", class: "guide" });
    add(curve, "path", { d: `M${Array.from({ length: 61 }, (_, step) => onCurve((step * Math.PI) / 60)).join("L")}`, class: "curve" });
    const marker = add(curve, "circle", { r: 4, class: "handle" });
    const slider = panel.appendChild(make("input", { type: "range", min: 0, max: 180, step: 1, ariaLabel: words.angle }));
    const snap = panel.appendChild(button(words.snap, null, "", { id: "snap" }));
    const [degrees, spread, share, top] = ["div", "div", "b", "div"].map((name) => readout.appendChild(make(name)));
    top.className = "right";

    let angle, animation;
    function turn(to) {
      angle = halfTurn(to);
      const [dx, dy] = [Math.cos(angle), -Math.sin(angle)];
      const projected = places.map(([x, y]) => [dx, dy].map((part) => (part * (x * dx + y * dy)).toFixed(2)));
      axis.setAttribute("d", `M${-REACH * dx} ${-REACH * dy}L${REACH * dx} ${REACH * dy}`);
      drops.setAttribute("d", places.map((place, row) => `M${place}L${projected[row]}`).join(""));
      feet.setAttribute("d", projected.map((foot) => `M${foot}h0`).join(""));
      for (const [dot, [cx, cy]] of [[handle, [REACH * dx, REACH * dy]], [marker, onCurve(angle)]]) {
        dot.setAttribute("cx", cx);
        dot.setAttribute("cy", cy);
      }
      slider.value = (180 * angle) / Math.PI;
      degrees.textContent = `${words.angle} ${Math.round((180 * angle) / Math.PI)}°`;
      spread.textContent = `${words.variance} ${variance(angle).toLocaleString("en", { maximumSignificantDigits: 3 })}`;
      share.textContent = `${words.share} ${Math.max(0, (100 * variance(angle)) / (xx + yy)).toFixed(1)}%`;
      top.textContent = Math.abs(Math.sin(angle - best)) < 0.01 ? words.best : "\u00a0";
    }
    const grab = (to) => (cancelAnimationFrame(animation), turn(to));

    function pointAt({ clientX, clientY }) {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(cloud.getScreenCTM().inverse());
      grab(Math.atan2(-y, x));
    }
    // A finger turns the axis by a tap, by its handle, or by setting off sideways. Up or down, it scrolls the page.
    let press, turning;
    cloud.onpointerdown = (event) => {
      [press, turning] = [event, event.pointerType !== "touch" || event.target === handle];
      cloud.setPointerCapture(event.pointerId);
      if (turning) pointAt(event);
    };
    cloud.onpointermove = (event) => {
      if (!event.buttons || !press) return;
      turning ||= Math.abs(event.clientX - press.clientX) > SLOP + Math.abs(event.clientY - press.clientY);
      if (turning) pointAt(event);
    };
    cloud.onclick = (event) => turning || pointAt(event);
    handle.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    slider.oninput = () => grab((Math.min(slider.value, 179.9) * Math.PI) / 180);
    snap.onclick = () => {
      const [from, started] = [angle, performance.now()];
      const way = halfTurn(best - from + Math.PI / 2) - Math.PI / 2;
      const frame = () => {
        const done = Math.min(1, (performance.now() - started) / SNAP_MS);
        turn(from + way * done * (2 - done));
        if (done < 1) animation = requestAnimationFrame(frame);
      };
      cancelAnimationFrame(animation);
      frame();
    };
    turn(0);
  }

  const holders = document.getElementsByClassName("turning-axis");
  const built = new WeakMap();
  new MutationObserver(() => {
    for (const holder of holders) {
      if (built.get(holder) === holder.dataset.turningAxis) continue;
      built.set(holder, holder.dataset.turningAxis);
      build(holder, JSON.parse(holder.dataset.turningAxis));
    }
  }).observe(document.documentElement, { childList: true, subtree: true, attributeFilter: ["data-turning-axis"] });
})();
