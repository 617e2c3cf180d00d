// The browser's state and its history. Every change waits its turn in one queue, so that changes apply once and in the
// order given. assets/redraw.js draws the page from the state, and assets/keeping.js stores it.
(() => {
  const dimlens = (window.dimlens ??= {});
  const root = document.documentElement;
  const HISTORY = 100;
  const recalled = (name) => JSON.parse(sessionStorage.getItem(`dimlens.${name}`));
  const history = { past: [], future: [] };
  const queue = recalled("queue") ?? []; // each step has `edits`, an `action` for the server, or a way to `travel`
  let state;

  const given = (dimlens.given = JSON.parse(document.querySelector("meta[name=dimlens]").content));
  dimlens.word = (key) => given.words[state.screen.language][`browser.${key}`];
  dimlens.state = () => state;
  dimlens.queued = () => queue.length > 0;
  dimlens.recalled = recalled;

  // So that it outlives a reload.
  dimlens.remember = (name, value) => {
    try {
      sessionStorage.setItem(`dimlens.${name}`, JSON.stringify(value));
    } catch {
      dimlens.toast(dimlens.word("not_remembered"));
    }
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
  const refits = (path) => path.startsWith("recipe.") && !given.leaveTheFit.includes(path.split(".")[1]);

  // A click on a picture of a table or a lesson that has since been left must not overwrite the work in this one.
  const context = ({ dataset, lesson }) => `${dataset} ${lesson?.name}`;
  const setsWork = (path) => path === "recipe" || given.work.some((key) => `${path}.`.startsWith(`recipe.${key}.`));
  const isOutdated = (edits, seen) => seen && context(seen) !== context(state) && !("dataset" in edits) && Object.keys(edits).some(setsWork);

  function apply({ edits = {}, travel, slot, seen }) {
    if (travel) {
      const [from, to] = travel.map((name) => history[name]);
      if (from.length) to.push(state);
      return show({ ...(from.pop() ?? state), screen: state.screen });
    }
    const edited = withEdits(state, isOutdated(edits, seen) ? {} : edits);
    dimlens.carryMarks(state, edited);
    if (undoable(edited) !== undoable(state)) {
      // As in Recipe.edited: a fit that was stopped early belongs to its settings.
      if (Object.keys(edits).some(refits) && !("recipe.reduce.stop_at" in edits)) delete edited.recipe.reduce?.stop_at;
      history.past = [...history.past, state].slice(-HISTORY);
      history.future = [];
    }
    show(edited, slot);
  }

  let working = Promise.resolve();
  async function work() {
    while (queue.length) {
      const step = queue[0];
      if (step.action) {
        const { name, ...rest } = step.action;
        const seen = undoable(step.seen) === undoable(state) ? null : step.seen;
        const answer = await dimlens.ask(`action/${name}`, { arguments: rest, seen });
        dimlens.toast(answer.message ?? "", answer.offer);
        step.edits = answer.edits;
      }
      queue.shift();
      dimlens.remember("queue", queue);
      apply(step);
    }
  }

  function enqueue(step) {
    root.classList.add("waiting");
    queue.push(step);
    dimlens.remember("queue", queue);
    if (queue.length === 1) working = work();
  }

  // `slot` is the part of the page that the user touched.
  dimlens.edit = (edits, slot) => enqueue({ edits, slot, seen: dimlens.seen(slot) });
  dimlens.act = (action, slot) => enqueue({ action, slot, seen: dimlens.seen(slot) ?? state });
  dimlens.settled = () => working.then(() => state);

  // Takes the server's answer to an upload: edits, or a message.
  dimlens.accept = ({ edits = {}, message, offer }) => {
    const endsLesson = state.lesson && edits.lesson === null && dimlens.word("lesson_ended");
    const isReplaced = (key) => `recipe.${key}` in edits && state.recipe[key] && JSON.stringify(state.recipe[key]) !== JSON.stringify(edits[`recipe.${key}`]);
    const replacesWork = given.work.some(isReplaced) && dimlens.word("work_replaced");
    dimlens.toast([message, endsLesson, replacesWork].filter(Boolean).join(" "), offer);
    dimlens.edit(edits);
  };

  // For the server's own edits, which it has drawn already.
  dimlens.amend = (edits) => {
    state = withEdits(state, edits);
    dimlens.remember("state", state);
    dimlens.keep();
  };

  // For a change that is not this page's to undo.
  dimlens.rewrite = (change) => {
    for (const name in history) history[name] = history[name].map(change);
    show(change(state));
  };

  function show(next, touched) {
    const { language, projector, unfolded } = next.screen;
    state = next;
    root.lang = language;
    root.classList.toggle("projector", Boolean(projector));
    root.classList.toggle("folded", Boolean(projector && !unfolded));
    root.classList.toggle("can-undo", history.past.length > 0);
    root.classList.toggle("can-redo", history.future.length > 0);
    dimlens.redraw(touched);
    dimlens.remember("state", state);
    dimlens.keep();
    dispatchEvent(new Event("dimlens:state")); // for the figure editor, which draws itself
  }

  Object.assign((dimlens.commands ??= {}), {
    undo: () => enqueue({ travel: ["past", "future"] }),
    redo: () => enqueue({ travel: ["future", "past"] }),
  });

  // Each is given the page's address, and may return edits that a link in it asks for, taking its own part out.
  dimlens.openers ??= [];

  async function start() {
    const address = new URL(location);
    const saved = recalled("state") ?? { screen: {} };
    const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
    const asked = [reloaded && saved.screen.language, address.searchParams.get("lang"), saved.screen.language];
    saved.screen.language = [...asked, ...navigator.languages.map((tag) => tag.slice(0, 2))].find((code) => ["en", "ja"].includes(code)) ?? "en";
    saved.screen.dark = dimlens.isDark();
    saved.screen.text_scale = Math.min(Math.max(parseFloat(getComputedStyle(root).fontSize) / 16, 1), 1.5); // for charts, which know no rem
    state = saved;
    await (working = work()); // what a reload cut short
    for (const opener of dimlens.openers) state = withEdits(state, (await opener(address).catch(() => void dimlens.toast(dimlens.word("failed")))) ?? {});
    window.history.replaceState(null, "", address);
    show(state);
  }

  addEventListener("DOMContentLoaded", start);
})();
