// The browser's state and its history. assets/redraw.js draws the page from it.
(() => {
  const dimlens = (window.dimlens ??= {});
  const root = document.documentElement;
  const HISTORY = 100;
  const REFITS = /^recipe\.(?!cluster|truth|roles|groups|component_names|reduce$)/;

  const past = [];
  const future = [];
  let state;

  const given = JSON.parse(document.querySelector("meta[name=dimlens]").content);
  dimlens.uploadLimit = given.uploadLimit;
  dimlens.word = (key) => given.words[state.screen.language][`browser.${key}`];
  dimlens.state = () => state;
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
    show(edited, slot);
  };

  // For the server's own edits, which it has drawn already.
  dimlens.amend = (edits) => {
    state = withEdits(state, edits);
    remember();
  };

  function travel(from, to) {
    if (!from.length) return;
    to.push(state);
    show({ ...from.pop(), screen: state.screen });
  }

  function show(next, touched) {
    const { language, projector, unfolded } = next.screen;
    state = next;
    root.lang = language;
    root.classList.toggle("projector", Boolean(projector));
    root.classList.toggle("folded", Boolean(projector && !unfolded));
    root.classList.toggle("can-undo", past.length > 0);
    root.classList.toggle("can-redo", future.length > 0);
    dimlens.redraw(touched);
    remember();
  }

  function remember() {
    try {
      sessionStorage.setItem("dimlens.state", JSON.stringify(state));
    } catch {
      dimlens.toast(dimlens.word("not_remembered"));
    }
  }

  Object.assign((dimlens.commands ??= {}), {
    undo: () => travel(past, future),
    redo: () => travel(future, past),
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
    for (const opener of dimlens.openers) state = withEdits(state, (await opener(address).catch(() => void dimlens.toast(dimlens.word("failed")))) ?? {});
    history.replaceState(null, "", address);
    show(state);
  }

  dimlens.toast = async (message, offer) => {
    await dimlens.mounted;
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

  dimlens.post = async (path, body = {}, signal) => {
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ state, ...body }), signal };
    const response = await fetch(dimlens.url(path), options);
    if (response.status === 401) location.reload(); // to the password; the state outlives that
    return response;
  };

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

  addEventListener("DOMContentLoaded", start);
})();
