// The round trip that brings the page up to date with the state. callbacks/redraw.py is the other end.
(() => {
  const { clamp, randomId, make } = dimlens.basics;
  const root = document.documentElement;
  const POLL_MS = 120;
  const { RETRY_MS, PATIENCE_MS } = dimlens; // from connection.js, which Dash loads earlier, by its name

  let drawn = {}; // by slot, what it shows: see components/redrawing.py
  let held = {}; // the long values in those slots, by key
  let latest = { number: 0 }; // the last request
  let timer, onMounted;
  const seen = {}; // by slot, the state that it was drawn from
  const waiting = new Map(); // by slot, content that Dash has yet to be given
  const isChart = (content) => content?.props?.["data-chart"];
  let painting = false;
  let released = Promise.resolve();
  let faulty = false;
  dimlens.mounted = new Promise((resolve) => (onMounted = resolve));

  // Kept only across a reload, so that running jobs survive one but a duplicated tab gets its own.
  const page = sessionStorage.getItem("dimlens.page") ?? randomId();
  sessionStorage.removeItem("dimlens.page");
  addEventListener("pagehide", () => {
    sessionStorage.setItem("dimlens.page", page);
    if (root.classList.contains("busy")) navigator.sendBeacon(dimlens.url("leave", { page }));
  });

  dimlens.seen = (slot) => seen[slot];

  // A Cancel holds, also across a reload, until the table or the recipe changes.
  const subject = () => JSON.stringify([dimlens.state().dataset, dimlens.state().recipe]);
  const isCancelled = () => dimlens.recalled("cancelled") === subject();

  // Nothing is drawn between a press and its click, or the control could move from under the pointer.
  addEventListener("pointerdown", ({ button }) => {
    if (button !== 0) return;
    const over = new AbortController();
    released = new Promise((resolve) => {
      const release = ({ buttons }) => buttons || (over.abort(), setTimeout(resolve));
      for (const name of ["pointerup", "pointercancel", "pointermove"]) addEventListener(name, release, { capture: true, signal: over.signal });
    });
  }, true);

  // `touched` is a slot whose control the user has changed, so that it no longer looks as it was drawn.
  dimlens.redraw = (touched) => {
    if (!isCancelled()) dimlens.remember("cancelled", null);
    if (drawn[touched]) drawn[touched].mark = "";
    root.classList.add("waiting");
    request(true);
  };

  // Dash tells nobody that a callback has failed, but the browser says when its request has ended.
  new PerformanceObserver((list) => {
    const ended = list.getEntries().some(({ name, startTime }) => name.includes("/_dash-update-component") && startTime >= latest.began);
    if (ended) setTimeout(latest.settle, RETRY_MS / 2);
  }).observe({ type: "resource" });

  async function failure() {
    const reachable = (await dimlens.request("ping").catch(() => null))?.ok;
    return { message: dimlens.word(reachable ? "fault" : "unreachable"), faulty: true };
  }

  // Fetches what only some replies need. See components/index.py for the table's script.
  let gridScript;
  async function canDraw({ slots = {} }) {
    const text = JSON.stringify(slots);
    await dimlens.typeface(text);
    if (!text.includes('"namespace":"dash_ag_grid"')) return true;
    return (gridScript ??= new Promise((resolve) => {
      const { src } = document.getElementById("grid-script").dataset;
      const onerror = () => ((gridScript = null), resolve(false));
      document.body.append(make("script", { src, onload: () => resolve(true), onerror }));
    }));
  }

  async function request(hurried = false) {
    clearTimeout(timer);
    await dimlens.mounted;
    const turn = (latest = { number: latest.number + 1, began: performance.now() });
    const answer = await new Promise((settle) => {
      setTimeout((turn.settle = settle), PATIENCE_MS);
      dash_clientside.set_props("asked", { data: structuredClone({ state: dimlens.state(), page, turn: turn.number, cancelled: isCancelled(), drawn, hurried }) });
    });
    if (turn !== latest) return;
    const reply = answer && (await canDraw(answer)) ? { ...answer, faulty: false } : await failure();
    await released;
    if (turn !== latest || dimlens.queued()) return; // every step of the queue asks again
    // A fault that lasts is told once, and the message goes when it ends.
    if (reply.faulty !== faulty || (reply.message && !faulty)) dimlens.toast(reply.message ?? "", reply.offer);
    faulty = reply.faulty;
    if (reply.edits) dimlens.amend(reply.edits);
    if (reply.slots) draw(reply);
    root.classList.toggle("waiting", faulty);
    root.classList.toggle("busy", Boolean(reply.busy || reply.unfinished));
    // A server that answers slowly is asked less often, or a class's polling would keep it slow.
    const pause = faulty ? RETRY_MS : clamp(2 * (performance.now() - turn.began), POLL_MS, RETRY_MS / 2);
    if (reply.unfinished) request();
    else if (faulty || reply.busy) timer = setTimeout(request, pause);
  }

  function draw(reply) {
    drawn = reply.drawn;
    held = Object.fromEntries(Object.values(drawn).flatMap(({ holds }) => holds.map((key) => [key, reply.values[key] ?? held[key]])));
    const scheme = dimlens.state().screen.dark ? "dark" : "light";
    root.classList.toggle("dark", scheme === "dark");
    if (root.dataset.mantineColorScheme !== scheme) dash_clientside.set_props("mantine", { forceColorScheme: scheme });
    if (root.dataset.tab !== reply.tab) {
      root.dataset.tab = reply.tab;
      document.getElementById("cards").scrollTop = 0; // which all tabs share
    }
    root.classList.toggle("in-lesson", reply.inLesson);
    for (const slot of document.querySelectorAll("[data-slot]")) slot.toggleAttribute("data-dimmed", reply.dimmed.includes(slot.id));
    for (const [slot, content] of Object.entries(reply.slots)) waiting.set(slot, drawn[slot].holds.length ? withHeld(content) : content);
    for (const slot of reply.current) seen[slot] = dimlens.state();
    fillSlots();
  }

  // Dash would draw all of a reply's charts before the browser paints any, so each waits for the one before.
  function fillSlots() {
    for (const [slot, children] of waiting) {
      if (painting && isChart(children)) continue;
      waiting.delete(slot);
      dash_clientside.set_props(slot, { children });
      painting ||= isChart(children) && !document.hidden && requestAnimationFrame(() => setTimeout(() => ((painting = false), fillSlots())));
    }
    root.classList.toggle("drawing", waiting.size > 0);
  }

  function withHeld(node) {
    if (node?.$held) return structuredClone(held[node.$held]);
    if (node && typeof node === "object") for (const key in node) node[key] = withHeld(node[key]);
    return node;
  }

  const setCancelled = (on) => (dimlens.remember("cancelled", on ? subject() : null), request());
  Object.assign((dimlens.commands ??= {}), {
    cancel: () => setCancelled(true),
    resume: () => setCancelled(false),
    // A failed job is forgotten once nobody waits for it, so trying again is a cancel and then a resume.
    retry: () => setCancelled(true).then(() => setCancelled(false)),
  });

  const mounted = () => void onMounted();
  const answered = (reply) => void (reply.turn === latest.number && latest.settle(structuredClone(reply)));
  dimlens.basics.forDash({ mounted, answered });
})();
