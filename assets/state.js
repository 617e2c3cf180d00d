// The browser's state, its history, and the round trip that redraws the page from it.
(() => {
  const dimlens = (window.dimlens ??= {});
  const root = document.documentElement;
  const POLL_MS = 120;
  const PATIENCE_MS = 4000;
  const HISTORY = 100;
  const REFITS = /^recipe\.(?!cluster|truth|roles|groups|component_names|reduce$)/;

  const past = [];
  const future = [];
  let state;
  let words = {};
  let number = 0;
  let answered = true;
  let cancelled = false;
  let retrying = false;
  let touched = new Set();
  let timer;

  // Kept only across a reload, so that running jobs survive one but a duplicated tab gets its own.
  const page = sessionStorage.getItem("dimlens.page") ?? crypto.getRandomValues(new Uint32Array(3)).join("").slice(0, 24);
  sessionStorage.removeItem("dimlens.page");
  addEventListener("pagehide", () => sessionStorage.setItem("dimlens.page", page));

  dimlens.state = () => state;
  dimlens.word = (key) => words[`browser.${key}`] ?? "";
  dimlens.url = (path, query = {}) => {
    const prefix = JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix;
    return `${prefix}${path}?${new URLSearchParams({ ...query, lang: state.screen.language })}`;
  };

  function withEdits(values, edits) {
    const edited = structuredClone(values);
    for (const [path, value] of Object.entries(edits)) {
      const keys = path.split(".");
      const last = keys.pop();
      const node = keys.reduce((parent, key) => (Object.hasOwn(parent, key) ? parent[key] : (parent[key] = {})), edited);
      if (value !== null) node[last] = structuredClone(value);
      else if (Array.isArray(node)) node.splice(last, 1);
      else delete node[last];
    }
    return edited;
  }

  const undoable = ({ screen, ...rest }) => JSON.stringify(rest);

  dimlens.edit = (edits, slot) => {
    const edited = withEdits(state, edits);
    // A fit that was stopped early belongs to its settings; with others it runs to the end again.
    if (Object.keys(edits).some((path) => REFITS.test(path))) delete edited.recipe.reduce?.stop_at;
    if (undoable(edited) !== undoable(state)) {
      past.push(state);
      past.splice(0, past.length - HISTORY);
      future.length = 0;
    }
    if (slot) touched.add(slot);
    show(edited);
  };

  function travel(from, to) {
    if (!from.length) return;
    to.push(state);
    show({ ...from.pop(), screen: state.screen });
  }

  function show(next) {
    if (JSON.stringify([next.dataset, next.recipe]) !== JSON.stringify([state?.dataset, state?.recipe])) cancelled = false;
    const { language, dark, projector, unfolded } = next.screen;
    if (Boolean(dark) !== Boolean(state?.screen.dark)) {
      dash_clientside.set_props("mantine", { forceColorScheme: dark ? "dark" : "light" });
    }
    state = next;
    root.lang = language;
    root.classList.toggle("projector", Boolean(projector));
    root.classList.toggle("folded", Boolean(projector && !unfolded));
    root.classList.toggle("can-undo", past.length > 0);
    root.classList.toggle("can-redo", future.length > 0);
    root.classList.add("waiting");
    request();
    remember();
  }

  function remember() {
    try {
      sessionStorage.setItem("dimlens.state", JSON.stringify(state));
    } catch {
      dimlens.toast(dimlens.word("not_remembered"));
    }
  }

  function request() {
    clearTimeout(timer);
    number += 1;
    answered = false;
    dash_clientside.set_props("request", { data: { state, number, page, cancelled, touched: [...touched] } });
    timer = setTimeout(checkServer, PATIENCE_MS, number, 1);
  }

  // Dash reports a failed request only to the console, so a reply that does not come is looked into here.
  async function checkServer(awaited, checks) {
    const reachable = await fetch(dimlens.url("healthz")).then((response) => response.ok, () => false);
    if (awaited !== number || answered) return;
    if (!reachable) dimlens.toast(dimlens.word("unreachable"));
    const wasUnreachable = root.classList.contains("unreachable");
    root.classList.toggle("unreachable", !reachable);
    if (reachable && wasUnreachable) dimlens.toast("");
    if (reachable && (wasUnreachable || checks >= 5)) request();
    else timer = setTimeout(checkServer, PATIENCE_MS, awaited, checks + 1);
  }

  Object.assign((dimlens.commands ??= {}), {
    undo: () => travel(past, future),
    redo: () => travel(future, past),
    cancel: () => ((cancelled = true), request()),
    resume: () => ((cancelled = false), request()),
    // A failed job is forgotten once nobody waits for it, so trying again is a cancel and then a resume.
    retry: () => ((retrying = true), dimlens.commands.cancel()),
  });

  // Each is given the page's address, and may return edits that a link in it asks for, taking its own part out.
  dimlens.openers ??= [];

  async function start() {
    const address = new URL(location);
    const saved = JSON.parse(sessionStorage.getItem("dimlens.state")) ?? { screen: {} };
    const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
    const asked = [reloaded && saved.screen.language, address.searchParams.get("lang"), saved.screen.language];
    saved.screen.language = [...asked, ...navigator.languages.map((tag) => tag.slice(0, 2))].find((code) => ["en", "ja"].includes(code)) ?? "en";
    state = saved;
    for (const opener of dimlens.openers) state = withEdits(state, (await opener(address)) ?? {});
    history.replaceState(null, "", address);
    dash_clientside.set_props("mantine", { forceColorScheme: state.screen.dark ? "dark" : "light" });
    show(state);
  }

  function replied(reply) {
    words = reply.words;
    dimlens.uploadLimit = reply.uploadLimit;
    if (root.dataset.tab !== reply.tab) root.dataset.tab = reply.tab;
    root.classList.toggle("in-lesson", reply.inLesson);
    for (const slot of document.querySelectorAll("[data-slot]")) slot.toggleAttribute("data-dimmed", reply.dimmed.includes(slot.id));
    if (reply.number !== number) return;
    clearTimeout(timer);
    touched = new Set();
    answered = true;
    root.classList.remove("waiting");
    root.classList.toggle("busy", reply.busy);
    if (reply.message) dimlens.toast(reply.message);
    if (reply.edits) {
      state = withEdits(state, reply.edits);
      remember();
    }
    if (retrying) {
      retrying = false;
      dimlens.commands.resume();
    } else if (reply.busy) timer = setTimeout(request, POLL_MS);
  }

  dimlens.toast = (message, offer) => {
    const toast = document.getElementById("toast");
    const button = (label, look, onclick) => Object.assign(document.createElement("button"), { textContent: label, className: `button ${look}`, onclick });
    const close = button(dimlens.word("close"), "", () => toast.replaceChildren());
    const accept = offer && button(offer.label, "primary", () => (toast.replaceChildren(), dimlens.edit(offer.edits)));
    toast.replaceChildren(...(message ? [Object.assign(document.createElement("span"), { textContent: message }), accept, close].filter(Boolean) : []));
  };

  // Takes the server's answer to an upload or an action: edits, or a message.
  dimlens.accept = (answer, slot) => {
    dimlens.toast(answer.message ?? "", answer.offer);
    dimlens.edit(answer.edits ?? {}, slot);
  };

  dimlens.post = (path, body = {}) =>
    fetch(dimlens.url(path), { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ state, ...body }) });

  // One at a time, so that each sees the state that the one before has left.
  let actions = Promise.resolve();
  dimlens.act = ({ name, ...rest }, slot) => {
    root.classList.add("waiting");
    actions = actions.then(async () => {
      const table = state.dataset;
      const answer = await dimlens.post(`action/${name}`, { arguments: rest }).then((response) => response.json()).catch(() => ({ message: dimlens.word("failed") }));
      if (state.dataset === table) dimlens.accept(answer, slot);
    });
  };

  window.dash_clientside ??= {};
  Object.assign((window.dash_clientside.dimlens ??= {}), { start: () => void start(), replied });
})();
