// Stores an upload's analysis on the server. A tab sends only its own changes, merged into what is stored, and takes in
// the work (columns, rows, names, groups, figures) that was done in other tabs. Settings stay each tab's own.
(() => {
  const dimlens = (window.dimlens ??= {});
  const tables = new Map(); // by id: `mine` as this tab has it, `sent` as it last stored it, and the `stored` with its `revision`
  const FIGURE_WORK = ["figures", "group_colours", "group_order"]; // of the view
  const BY_KEY = /^(|\.recipe(\.reading(\.(codings|reversed|blanks|zero_words|column_missing_codes))?)?|\.view(\.group_colours|\.figures(\.\w+(\.(words|moved|limits))?)?)?)$/;
  let storing = false;

  const sorted = (_, value) => (value && typeof value === "object" && !Array.isArray(value) ? Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)) : value);
  const spelled = (value) => JSON.stringify(value, sorted);
  const same = (one, other) => spelled(one) === spelled(other);
  const only = (values, keys) => Object.fromEntries(keys.filter((key) => values?.[key] !== undefined).map((key) => [key, values[key]]));
  // The server stores a view without its defaults, which is no change of another tab's.
  const isEmpty = (value) => !value || (typeof value === "object" && !Object.keys(value).length);
  const bare = (view) => JSON.parse(JSON.stringify(view), (key, value) => (key && isEmpty(value) ? undefined : value));
  const isKept = ({ dataset, lesson }) => dataset && !dataset.startsWith(dimlens.given.samplePrefix) && !lesson;

  // Both sides' changes to a list, in which each item is there or not.
  function mergedItems(...sides) {
    const [base, mine, theirs] = sides.map((items) => new Map((items ?? []).map((item) => [spelled(item), item])));
    const added = [...mine].filter(([key]) => !base.has(key) && !theirs.has(key)).map(([, item]) => item);
    const outdone = ({ column }) => column !== undefined && added.some((item) => item.column === column); // both changed one filter
    return [...[...theirs].filter(([key, item]) => mine.has(key) || !(base.has(key) || outdone(item))).map(([, item]) => item), ...added];
  }

  // Of rows set aside (RowSets in core/base/rowset.py). A packed set counts as one item, so its rows stay aside.
  function mergedRows(...sides) {
    const parts = ({ table, rows = [], packed }) => [...rows.map((row) => ({ table, row })), ...(packed ? [{ table, packed }] : [])];
    const items = mergedItems(...sides.map((side = {}) => [side, ...(side.elsewhere ?? [])].flatMap(parts)));
    const listed = items.filter(({ row }) => row);
    const rowsOf = (table) => listed.filter((item) => item.table === table).map(({ row }) => row).sort((one, other) => one - other);
    const tables = [...new Set(listed.map(({ table }) => table))];
    const sets = [...tables.map((table) => ({ table, rows: rowsOf(table) })), ...items.filter(({ packed }) => packed)];
    const isLatest = ({ table }) => table === sides[1]?.table;
    const [latest, ...elsewhere] = sets.sort((one, other) => isLatest(other) - isLatest(one));
    return elsewhere.length ? { ...latest, elsewhere } : latest;
  }

  const mergedFeatures = (sides, { usual }) => mergedItems(...sides.map((side) => side ?? usual));

  function mergedLabels(sides, how) {
    const [, mine, theirs] = sides;
    if (!theirs || (mine ?? theirs).table !== theirs.table) return oneSide(sides, how);
    return { table: theirs.table, rows: mergedItems(...sides.map((side) => side?.rows)) };
  }

  // An older name must not come back to a cluster that they have named since.
  function mergedNames([base, mine, theirs], { older }) {
    const isRenamed = (name) => theirs?.some((other) => same(other.looks_like, name.looks_like) && !same(other, name) && !base?.some((item) => same(item, other)));
    return mergedItems(base, older ? mine?.filter((name) => !isRenamed(name)) : mine, theirs);
  }

  // Where both sides gave the same rows a new name, one name stays.
  function mergedGroups(sides, how, path) {
    const [base = {}, mine = {}, theirs = {}] = sides;
    const isNew = (side, name) => Object.hasOwn(side, name) && !Object.hasOwn(base, name);
    const [winner, loser] = how.older ? [theirs, mine] : [mine, theirs];
    const isOutdone = (name) => isNew(loser, name) && !Object.hasOwn(winner, name) && Object.keys(winner).some((other) => isNew(winner, other) && same(winner[other], loser[name]));
    return Object.fromEntries(Object.entries(byKey(sides, how, path)).filter(([name]) => !isOutdone(name)));
  }

  // A figure's chosen labels show only in the mode that came with them.
  function mergedFigure(sides, how, path) {
    const [together, { labels }] = [byKey(sides, how, path), sides[2] ?? {}];
    return together.labelled?.rows?.length && labels && !together.labels ? { ...together, labels } : together;
  }

  function byKey(sides, how, path) {
    const maps = sides.map((side) => new Map(Object.entries(side ?? {})));
    const entries = Object.keys({ ...sides[2], ...sides[1] }).map((key) => [key, merged(...maps.map((side) => side.get(key)), how, `${path}.${key}`)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  const oneSide = ([, mine, theirs], { older }) => (older ? theirs : mine);
  const byItem = (sides, how, path) => (Array.isArray(sides[1] ?? sides[2]) ? mergedItems(...sides) : byKey(sides, how, path));
  const RULES = [
    [/^\.recipe\.features$/, mergedFeatures],
    [/^\.recipe\.set_aside$/, (sides) => mergedRows(...sides)],
    [/^\.recipe\.(cluster|component)_names$/, mergedNames],
    [/^\.recipe\.groups$/, mergedGroups],
    [/^\.view\.figures\.\w+$/, mergedFigure],
    [/^\.view\.figures\.\w+\.labelled$/, mergedLabels],
    [BY_KEY, byItem],
  ];

  // Both sides' changes to `base`. Collections merge item by item; where both changed any other value, mine wins,
  // unless `how` says that it is `older`. Its `usual` are the features of a recipe that lists none.
  function merged(base, mine, theirs, how, path = "") {
    if (same(base, mine)) return theirs;
    if (same(base, theirs) || same(mine, theirs)) return mine;
    const isCollection = dimlens.given.collections.some((key) => path === `.recipe.${key}`);
    const rule = RULES.find(([pattern]) => pattern.test(path))?.[1] ?? (isCollection ? byItem : oneSide);
    return rule([base, mine, theirs], how, path);
  }

  function adopt(dataset, table) {
    const work = Object.entries({ recipe: dimlens.given.work, view: FIGURE_WORK });
    const workIn = (state) => Object.fromEntries(work.map(([part, keys]) => [part, only(state[part], keys)]));
    const [before, after] = [table.sent, table.stored].map(workIn);
    if ((same(before.recipe, after.recipe) && same(bare(before.view), bare(after.view))) || dimlens.queued() || dimlens.state().dataset !== dataset || !isKept(dimlens.state())) return;
    const updated = (state) => {
      const together = merged(before, workIn(state), after, { usual: table.usual, older: true }); // undo must not take back their work
      const settings = (part, keys) => Object.fromEntries(Object.entries(state[part] ?? {}).filter(([key]) => !keys.includes(key)));
      return { ...state, ...Object.fromEntries(work.map(([part, keys]) => [part, { ...settings(part, keys), ...together[part] }])) };
    };
    table.sent = updated(table.sent);
    dimlens.rewrite((state) => (state.dataset === dataset && isKept(state) ? updated(state) : state));
    dimlens.toast(dimlens.word("from_another_tab"));
  }

  async function store(dataset, table) {
    const { mine, sent, stored, revision } = table;
    const changed = !same(mine, sent);
    table.due = false;
    const answer = await dimlens.ask("keep", { state: { dataset, ...(changed && merged(sent, mine, stored, { usual: table.usual })) }, over: changed ? revision : null });
    if (!answer.stored) return changed && dimlens.toast(answer.message);
    const hasOtherFeatures = [sent, mine].every(({ recipe }) => !same(recipe?.features, answer.stored.recipe?.features));
    if (hasOtherFeatures && !answer.taken) table.usual = (await dimlens.ask("action/usual_features", { state: { dataset, ...mine }, arguments: {} })).features;
    Object.assign(table, { stored: answer.stored, revision: answer.revision });
    if (changed && !answer.taken) return (table.due = true);
    table.sent = mine;
    adopt(dataset, table);
    if (dataset === dimlens.state().dataset) dimlens.remember("sent", [dataset, table.sent]);
  }

  async function storeAll() {
    if (storing) return;
    storing = true;
    for (let next; (next = [...tables].find(([, table]) => table.due)); ) await store(...next);
    storing = false;
  }

  // With `refresh`, it asks for other tabs' work even if this one has changed nothing.
  dimlens.keep = (refresh = false) => {
    const state = dimlens.state();
    if (!state || !isKept(state)) return;
    if (!tables.has(state.dataset)) {
      const [dataset, sent] = dimlens.recalled("sent") ?? [];
      tables.set(state.dataset, { sent: dataset === state.dataset ? sent : {}, stored: {}, revision: "" });
    }
    const table = tables.get(state.dataset);
    const mine = only(state, dimlens.given.kept);
    table.due ||= refresh || !same(mine, table.mine);
    table.mine = mine;
    storeAll();
  };

  // The server stores nothing for a sample, so this tab keeps the names and groups until the user comes back to it.
  dimlens.carryMarks = (from, to) => {
    if (from.dataset === to.dataset || from.lesson || to.lesson) return;
    const marks = dimlens.recalled("marks") ?? {};
    if (from.dataset && !isKept(from)) dimlens.remember("marks", { ...marks, [from.dataset]: only(from.recipe, dimlens.given.marks) });
    to.recipe = { ...marks[to.dataset], ...to.recipe };
  };

  dimlens.storing = () => storing;
  addEventListener("focus", () => dimlens.keep(true));
  document.addEventListener("visibilitychange", () => document.hidden || dimlens.keep(true));
})();
