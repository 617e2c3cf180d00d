// The figure editor, open while `screen.figure` names a chart. An edit is drawn here at once, and goes into the state
// only if it could be drawn. The server (components/figures.py) is asked again only for those that take the data.
(() => {
  const { randomId, make, button, refusal } = dimlens.basics;
  const { iconButton, filled, panel, outline } = dimlens.figureControls;
  const TAKE_THE_DATA = ["caption", "labels", "labelled", "highlight"];
  const ABOUT_TEXTS = ["words", "limits"];
  const COMPLAINT_MS = 700; // "8" on the way to "85" is no mistake
  const MOST_NAMED = 8; // of the names left out
  const REACH = 12; // of a click around a point, in pixels
  const NUDGES = { ArrowLeft: [-0.5, 0], ArrowRight: [0.5, 0], ArrowUp: [0, -0.5], ArrowDown: [0, 0.5] };

  let parts; // of the open dialog
  let asked, asking, built, memo, complaint;
  let typing = null; // the box whose text is on show but not yet in the state, and its changes
  const unsettled = new Map(); // the same by box, also for those that were left but still wait their turn
  let work = Promise.resolve();
  let due = false;

  const editor = {
    get name() { return dimlens.state().screen.figure; },
    get edits() { return dimlens.state().view?.figures?.[editor.name] ?? {}; },
    isTyping: (input) => unsettled.has(input) || Boolean(input.closest(".figure-setting")?.querySelector("[aria-invalid]")),
    chosen: ({ labelled }) => (labelled?.table === editor.content.rows.table ? (labelled.rows ?? []) : []),
    tryOut, change, labelling, recolour, neighbour, reorder,
  };

  // One thing at a time, and each on the outcome of the one before.
  const inTurn = (step) => (work = work.then(() => parts && step()).catch((error) => (error.told || console.error(error), tell(error))));
  const tell = (error) => parts && (parts.status.textContent = error.told ?? editor.content?.words.failed ?? dimlens.word("failed"));
  const pruned = (values) => Object.fromEntries(Object.entries(JSON.parse(JSON.stringify(values))).filter(([, value]) => value !== null && JSON.stringify(value) !== "{}"));

  function changed(changes) {
    const own = changes(editor.edits);
    const language = ABOUT_TEXTS.some((key) => own[key]) ? dimlens.state().screen.language : null;
    return pruned({ language, ...editor.edits, ...own });
  }

  function drawing(edits) {
    const [{ spec }, key] = [editor.content, JSON.stringify(edits)];
    if (memo?.spec !== spec || memo.key !== key) memo = { spec, key, drawn: dimlens.drawFigure(spec, edits, parts.sheet) };
    return memo.drawn;
  }

  async function drawable(changes) {
    const edits = changed(changes);
    const drawn = await drawing(edits);
    if (drawn.cramped && !editor.drawn.cramped) throw refusal(editor.content.words.cramped);
    return { edits, drawn };
  }

  function refuse(control, message) {
    clearTimeout(complaint);
    const setting = control?.closest(".figure-setting");
    setting?.querySelector(".figure-refusal")?.remove();
    for (const marked of setting?.querySelectorAll("[aria-invalid]") ?? []) marked.ariaInvalid = null;
    if (!message) return;
    if (!setting) return tell({ told: message });
    if (control.type === "text") control.ariaInvalid = "true";
    setting.append(make("p", { className: "figure-refusal", role: "alert" }, message));
  }

  function tryOut(changes, input) {
    const mine = (typing = { input, changes });
    unsettled.set(input, mine);
    inTurn(async () => {
      if (typing !== mine) return;
      try {
        show((await drawable(changes)).drawn);
        refuse(input, null);
      } catch (error) {
        if (!error.told) throw error;
        clearTimeout(complaint);
        complaint = setTimeout(() => typing === mine && refuse(input, error.told), COMPLAINT_MS);
      }
    });
  }

  // `changes` gives the edits' changes from the edits as they are by then, or throws a refusal.
  function change(changes, control) {
    const typed = unsettled.get(control);
    return inTurn(async () => {
      try {
        const { edits } = await drawable(changes);
        refuse(control, null);
        if (control?.type === "button") forgetRefusals();
        parts.status.textContent = "";
        dimlens.edit({ [`view.figures.${editor.name}`]: Object.keys(edits).length ? edits : null });
        await dimlens.settled();
      } catch (error) {
        if (!error.told) throw error;
        refuse(control, error.told);
        update();
      } finally {
        if (typing === typed) typing = null;
        if (unsettled.get(control) === typed) unsettled.delete(control);
      }
    });
  }

  function forgetRefusals() {
    for (const message of parts.panel.querySelectorAll(".figure-refusal")) refuse(message, null);
  }

  // The first choice starts from the labels on show.
  const labelledRows = (edits) => (edits.labels === "chosen" ? editor.chosen(edits) : editor.drawn.labels.map(({ row }) => row).filter(Boolean));

  function labelling(edits, rows, wanted) {
    const before = labelledRows(edits);
    const after = wanted ? [...new Set([...before, ...rows])] : before.filter((row) => !rows.includes(row));
    return { labels: "chosen", labelled: { rows: after, table: editor.content.rows.table } };
  }

  function recolour(colours) {
    dimlens.edit({ "view.group_colours": pruned({ ...dimlens.state().view?.group_colours, ...colours }) });
  }

  function neighbour(key, step) {
    const { entries } = editor.content.spec;
    const row = entries.filter(({ among }) => among === entries.find((entry) => entry.key === key)?.among);
    return row[row.findIndex((entry) => entry.key === key) + step]?.key;
  }

  // Groups that this chart does not show keep their places.
  function reorder(key, step) {
    inTurn(async () => {
      await fetchContent();
      const [other, { order }] = [neighbour(key, step), editor.content.spec];
      if (!other) return;
      const elsewhere = (dimlens.state().view?.group_order ?? []).filter((each) => !order.includes(each));
      dimlens.edit({ "view.group_order": [...order.map((each) => (each === key ? other : each === other ? key : each)), ...elsewhere] });
      await dimlens.settled();
    });
  }

  function subject() {
    const { view: { figures, ...view } = {}, ...state } = dimlens.state();
    return JSON.stringify([state, view, editor.edits.language ?? state.screen.language, TAKE_THE_DATA.map((key) => editor.edits[key])]);
  }

  async function fetchContent() {
    const [wanted, ticket] = [subject(), randomId()];
    if (asked === wanted) return;
    const { signal } = (asking = new AbortController());
    const waiting = () => (signal.onabort = () => dimlens.post("export/cancel", { ticket }));
    editor.content = await (await dimlens.files.polled("figure", { state: dimlens.state(), ticket }, signal, waiting)).json();
    signal.onabort = null;
    asked = wanted;
  }

  function update() {
    if (due) return;
    due = true;
    inTurn(async () => {
      due = false;
      parts.dialog.ariaBusy = "true";
      try {
        await fetchContent();
        frame();
        const { spec, message } = editor.content;
        if (spec) show(typing ? (await drawable(typing.changes).catch(() => ({ drawn: editor.drawn }))).drawn : await drawing(editor.edits));
        else showMessage(message);
      } catch (error) {
        if (parts) showMessage(error.told ?? dimlens.word("failed"));
        if (parts && !error.told) console.error(error);
      } finally {
        if (parts) parts.dialog.ariaBusy = null;
      }
    });
  }

  function showMessage(message) {
    [editor.drawn, built] = [null, null];
    parts.sheet.replaceChildren(make("p", { className: "notice explanation" }, message));
    for (const part of [parts.panel, parts.hint]) part.replaceChildren();
  }

  // What the figure lacks, or else what can be done to it.
  function advice({ lost, crowded, cropped, labels, leftOut }) {
    const { words, rows, spec } = editor.content;
    const names = lost.slice(0, MOST_NAMED).join(words.comma) + (lost.length > MOST_NAMED ? `${words.comma}…` : "");
    const rowsToo = leftOut.some(({ text }) => !lost.includes(text)) ? words.some_named : "";
    if (lost.length || crowded) return make("span", { className: "notice warning", title: lost.join("\n") }, lost.length ? `${filled(words.lost, { n: lost.length, names })} ${rowsToo}`.trim() : words.crowded);
    const hints = [cropped && words.outside, spec.figure.layout.images?.length && spec.caption[0], leftOut.length && words.some_named, rows && words.click_hint, labels.length && words.drag_hint];
    return make("span", {}, hints.filter(Boolean).join(" "));
  }

  function show(drawn) {
    if (!parts) return;
    const { words } = editor.content;
    const focused = document.activeElement;
    editor.drawn = drawn;
    const preview = drawn.svg ?? make("p", { className: "notice explanation" }, words.cramped);
    for (const label of preview.querySelectorAll("[data-label]")) label.tabIndex = 0;
    if (!preview.isConnected) parts.sheet.replaceChildren(preview);
    parts.hint.replaceChildren(...(drawn.svg ? [make("b", {}, `${drawn.edits.width} × ${drawn.edits.height} mm`), advice(drawn)] : []));
    if (built !== (built = outline(editor))) {
      const folds = new Map([...parts.panel.children].map(({ id, open }) => [id, open]));
      parts.panel.replaceChildren(...panel(editor).map((fold) => Object.assign(fold, { open: folds.get(fold.id) ?? fold.open })));
    }
    for (const control of parts.panel.querySelectorAll("*")) control.show?.();
    const isSame = ({ id, dataset }) => (focused.id ? id === focused.id : dataset.label && dataset.label === focused.dataset.label);
    if (!focused.isConnected) [...parts.dialog.querySelectorAll("[id], [data-label]")].find(isSame)?.focus();
  }

  // In the chart's own pixels.
  function pointer({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(parts.sheet.querySelector(".figure-plot").getScreenCTM().inverse());
    return [x, y];
  }

  function moveLabel(node, step) {
    const { key, pixel, box } = editor.drawn.labels.find((label) => label.key === node.dataset.label);
    const middle = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
    const place = middle.map((at, j) => Number(((at + step[j] - pixel[j]) / editor.drawn.em).toFixed(2)));
    return change(({ moved }) => ({ moved: { ...moved, [key]: place } }));
  }

  const setLabel = (row, wanted) => change((edits) => labelling(edits, [row], wanted));

  function pressed(press) {
    const node = press.target.closest("[data-label]");
    if (press.button || !node) return;
    const start = pointer(press);
    const step = (event) => pointer(event).map((at, j) => at - start[j]);
    node.setPointerCapture(press.pointerId);
    node.onpointermove = (event) => node.setAttribute("transform", `translate(${step(event)})`);
    node.onpointerup = node.onpointercancel = async (event) => {
      node.onpointermove = node.onpointerup = node.onpointercancel = null;
      if (event.type === "pointerup" && Math.hypot(...step(event)) > 2) await moveLabel(node, step(event)).then(() => work);
      node.removeAttribute("transform");
    };
  }

  function clicked(click) {
    if (!editor.drawn?.svg || !click.target.closest("svg") || click.target.closest("[data-label]")) return;
    const [x, y] = pointer(click);
    const away = ({ pixel }) => Math.hypot(pixel[0] - x, pixel[1] - y);
    const [nearest] = editor.content.rows ? editor.drawn.points.filter((point) => away(point) < REACH).toSorted((one, other) => away(one) - away(other)) : [];
    if (nearest) setLabel(nearest.row, !labelledRows(editor.edits).includes(nearest.row));
  }

  function keyed(event) {
    const { label, row } = event.target.dataset;
    if (!event.ctrlKey && !event.metaKey) event.stopPropagation(); // the page's own keys, but for Undo
    if (label && NUDGES[event.key]) moveLabel(event.target, NUDGES[event.key].map((ems) => ems * editor.drawn.em));
    else if (row && ["Delete", "Backspace"].includes(event.key)) setLabel(Number(row), false);
    else return;
    event.preventDefault();
  }

  // Of the figure once every edit so far is in it.
  async function file(kind) {
    const { words } = editor.content;
    if (typing) change(typing.changes, typing.input);
    for (let seen; seen !== work; ) await (seen = work);
    const faulty = parts.panel.querySelector("[aria-invalid]");
    if (faulty) {
      faulty.closest("details").open = true;
      faulty.focus();
      throw refusal(words.mend_first);
    }
    if (!editor.drawn || editor.drawn.cramped) throw refusal(editor.content.message ?? words.cramped);
    parts.status.textContent = words.working;
    return dimlens.figureFile(editor.drawn, kind, words);
  }

  async function save(kind) {
    const name = `${editor.content.stem}-${editor.name}.${kind}`;
    await file(kind).then((blob) => (dimlens.files.save(blob, name), tell({ told: "" })), tell);
  }

  // Safari takes a promise of the picture, but not a picture that comes after the click.
  async function copy() {
    const { words } = editor.content;
    if (!navigator.clipboard?.write) return tell({ told: words.no_clipboard });
    const picture = file("png");
    const outcome = await navigator.clipboard.write([new ClipboardItem({ "image/png": picture })]).then(() => words.copied, () => words.no_clipboard);
    await picture.then(() => tell({ told: outcome }), tell);
  }

  // What is around the preview and the panel.
  function frame() {
    const { words, charts } = editor.content;
    const about = JSON.stringify([words.size, charts]);
    if (parts.framed !== about) {
      parts.framed = about;
      const options = Object.entries(charts).map(([value, title]) => make("option", { value }, title));
      parts.chart = make("select", { id: "figure-chart", ariaLabel: words.chart, onchange: ({ target }) => dimlens.edit({ "screen.figure": target.value }) }, options);
      const fit = button(words.fit, () => (fit.ariaPressed = String(parts.sheet.classList.toggle("fitted"))), "quiet", { id: "figure-fit", ariaPressed: String(parts.sheet.matches(".fitted")) });
      const travel = (way) => iconButton(way, words[way], () => inTurn(() => (forgetRefusals(), dimlens.commands[way]())), { id: `figure-${way}` });
      const saving = (kind, label, look) => button(label, () => save(kind), look, { id: `save-${kind}` });
      parts.dialog.ariaLabel = words.heading;
      parts.sheet.ariaLabel = words.preview;
      parts.head.replaceChildren(make("h2", {}, words.heading), parts.chart, make("div", { className: "spacer" }), fit, travel("undo"), travel("redo"), parts.close);
      parts.foot.replaceChildren(parts.status, saving("pdf", words.save_pdf, "primary"), saving("svg", "SVG"), saving("png", "PNG"), button(words.copy, copy, "", { id: "copy-figure" }));
    }
    parts.chart.value = editor.name;
  }

  function leave(event) {
    event.preventDefault();
    if (typing) change(typing.changes, typing.input);
    asking?.abort();
    work.then(() => dimlens.edit({ "screen.figure": null }));
  }

  function open() {
    const part = (className, more) => make("div", { className, ...more });
    const close = iconButton("close", dimlens.word("close"), leave, { id: "figure-close" });
    const own = { head: part("figure-head"), sheet: part("figure-sheet", { id: "figure-preview", role: "group", onpointerdown: pressed, onclick: clicked }), hint: part("figure-hint"), panel: part("figure-panel"), foot: part("figure-foot") };
    own.head.append(part("spacer"), close);
    const dialog = make("dialog", { id: "figure-editor", tabIndex: -1, oncancel: leave, onkeydown: keyed }, Object.values(own));
    parts = { ...own, dialog, close, status: make("p", { id: "figure-status", role: "status" }) };
    document.body.appendChild(dialog).showModal();
    dialog.focus();
  }

  function close() {
    parts.dialog.close();
    parts.dialog.remove();
    parts = asked = built = memo = typing = editor.content = editor.drawn = null;
    due = false;
    unsettled.clear();
  }

  addEventListener("dimlens:state", () => {
    if (editor.name && !parts) open();
    if (editor.name) update();
    else if (parts) close();
  });
})();
