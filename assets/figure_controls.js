// The figure editor's panel: a control for each edit that the chart offers. assets/figure_editor.js carries them out.
(() => {
  const { make, button, refusal } = dimlens.basics;
  const PRESETS = { one_column: { width: 85 }, two_columns: { width: 180 }, slide: { width: 254, height: 143 } };
  const LANGUAGES = { en: "English", ja: "日本語" };
  const MOST_CHIPS = 40;

  const iconButton = (icon, title, onclick, more = {}) => button("", onclick, `icon icon-${icon}`, { title, ariaLabel: title, ...more });
  const filled = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
  const rounded = (value) => Number(value.toPrecision(3));

  // `editor` has the `words`, the `edits` as stored, the figure as `drawn`, and the ways to change them.
  // A control's `show` brings it up to date, so that the panel is not rebuilt under the user's hands.
  function panel(editor) {
    const { words, ranges, longestText, rows, selects } = editor.content;
    const { offers } = editor.drawn;
    const line = (label, ...controls) => make("label", { className: "figure-line" }, make("span", {}, label), ...controls);
    const group = (label, ...controls) => make("div", { className: "figure-line", role: "group", ariaLabel: label }, make("span", {}, label), ...controls);
    const setting = (...parts) => make("div", { className: "figure-setting" }, ...parts);
    const unit = (input, sign) => make("span", { className: "figure-unit" }, input, make("span", {}, sign));
    const section = (name, open, ...parts) => parts.flat().some(Boolean) && make("details", { id: `figure-section-${name}`, open }, make("summary", {}, words[name]), make("div", { className: "stack" }, ...parts));
    const when = (holds, node) => Object.assign(node, { show: () => (node.hidden = !holds()) });
    const link = (name, changes, holds) => when(holds, button(words[name], ({ target }) => editor.change(changes, target), "link", { id: `figure-${name}` }));

    // `read` turns its text into a function from the edits to their changes, or throws a refusal.
    function box(id, value, placeholder, read, more = {}) {
      const input = make("input", { id: `figure-${id}`, type: "text", autocomplete: "off", maxLength: longestText, ...more });
      const changes = (edits) => read(input.value, edits);
      input.oninput = () => editor.tryOut(changes, input);
      input.onchange = input.onblur = () => editor.isTyping(input) && editor.change(changes, input);
      input.show = () => {
        input.placeholder = placeholder() ?? "";
        if (!editor.isTyping(input)) input.value = value() ?? "";
      };
      return input;
    }

    function parsed(text) {
      const digits = text.normalize("NFKC").replace(/[−ー]/, "-").trim(); // as a Japanese keyboard types them
      if (digits && !Number.isFinite(Number(digits))) throw refusal(words.not_a_number);
      return digits ? Number(digits) : null;
    }

    function number(name, sign, usual = () => editor.drawn.edits[name]) {
      const [low, high] = ranges[name];
      const read = (text) => {
        const value = parsed(text);
        if (value !== null && (value < low || value > high)) throw refusal(filled(words.out_of_range, { low, high, unit: sign }));
        return { [name]: value };
      };
      return unit(box(name.replace("_", "-"), () => editor.edits[name], usual, read, { inputMode: "decimal" }), sign);
    }

    function wording(id, { key, lasting, text }, more) {
      const under = (typed) => Object.fromEntries([key, lasting ?? key].map((one) => [one, typed === text ? undefined : typed]));
      const read = (typed, { words: others }) => ({ words: { ...others, ...under(typed) } });
      return box(id, () => dimlens.figureEdits.reworded(editor.edits.words, { key, lasting }) ?? text, () => words.no_title, read, more);
    }

    // Each option is its name, its label, its changes and whether it is on.
    function choices(id, options) {
      const buttons = options.map(([name, label, changes, isOn]) => {
        const made = button(label, () => editor.change(() => changes, made), "", { id: `figure-${id}-${name}` });
        return Object.assign(made, { show: () => (made.ariaPressed = String(isOn())) });
      });
      return make("div", { className: "choices" }, buttons);
    }
    const oneOf = (name, values) => choices(name, [null, ...values].map((value) => [value ?? "auto", words[value ?? "auto"], { [name]: value }, () => (editor.edits[name] ?? null) === value]));

    function tick(name, usual = false) {
      const input = make("input", { id: `figure-${name}`, type: "checkbox", onchange: () => editor.change(() => ({ [name]: input.checked }), input) });
      input.show = () => (input.checked = editor.edits[name] ?? usual);
      return setting(make("label", { className: "line" }, input, words[name]));
    }

    function size() {
      const isOn = ({ width, height }) => () => editor.drawn.edits.width === width && (editor.edits.height ?? null) === (height ?? null);
      const presets = Object.entries(PRESETS).map(([name, preset]) => [name, words[name], { height: null, font_size: null, ...preset }, isOn(preset)]);
      const numbers = [["width", "mm"], ["height", "mm"], ["font_size", "pt"]].map(([name, sign]) => make("label", {}, words[name], number(name, sign)));
      return [setting(choices("preset", presets)), setting(make("div", { className: "figure-numbers" }, numbers))];
    }

    function entry(one, position) {
      const move = (way, step) => {
        const more = { id: `figure-${way}-${encodeURIComponent(one.key)}`, disabled: !editor.neighbour(one.key, step) };
        return iconButton(way, `${words[way]}: ${one.text}`, () => editor.reorder(one.key, step), more);
      };
      const swatch = make("input", { id: `figure-colour-${position}`, type: "color", title: words.colour, ariaLabel: `${words.colour}: ${one.text}`, disabled: !one.colour });
      swatch.onchange = () => editor.recolour({ [one.key]: swatch.value });
      swatch.show = () => (swatch.value = editor.drawn.offers.entries[position].colour ?? "#ffffff");
      const name = one.trace === undefined && !one.onAxis ? make("span", { className: "words" }, one.text || words.all_points) : wording(`entry-${position}`, one, { ariaLabel: `${words.entry}: ${one.text}` });
      return setting(make("div", { className: "figure-entry" }, swatch, name, one.among !== undefined && one.text && [move("up", -1), move("down", 1)]));
    }

    function groups() {
      const keys = offers.entries.map(({ key }) => key);
      const usual = button(words.reset_colours, () => editor.recolour(Object.fromEntries(keys.map((key) => [key, undefined]))), "link");
      return [
        ...offers.entries.map(entry),
        keys.length && when(() => keys.some((key) => dimlens.state().view?.group_colours?.[key]), usual),
        offers.entries.some(({ trace }) => trace !== undefined) && setting(group(words.legend, oneOf("legend", ["top", "right", "none"]))),
      ];
    }

    function chosenRows() {
      const names = new Map(rows.names);
      const list = make("datalist", { id: "figure-names" }, [...new Set(names.values())].map((value) => make("option", { value })));
      const find = make("input", { id: "figure-add-label", type: "text", autocomplete: "off", placeholder: words.add_label, ariaLabel: words.add_label });
      find.setAttribute("list", list.id);
      find.onchange = () => editor.change((edits) => {
        const found = rows.names.filter(([, name]) => name.toLowerCase() === find.value.trim().toLowerCase()).map(([row]) => row);
        if (!found.length && find.value) throw refusal(words.no_such_row);
        find.value = "";
        return editor.labelling(edits, found, true);
      }, find);
      const chips = make("div", { className: "line tight wrap" });
      const chip = (row) => button(`${new Map(editor.content.rows.names).get(row) ?? row} ×`, () => editor.change((edits) => editor.labelling(edits, [row], false)), "chip", { title: words.remove });
      chips.show = () => chips.replaceChildren(...editor.chosen(editor.edits).slice(0, MOST_CHIPS).map(chip));
      return when(() => editor.edits.labels === "chosen", setting(find, list, chips));
    }

    function limit({ name, role, key, logarithmic, shown }) {
      const drawnEnd = (j) => shown(editor.drawn.ranges[name][j]);
      const ends = ["from", "to"].map((end, j) => box(`${name}-${end}`, () => editor.edits.limits?.[key]?.[j], () => rounded(drawnEnd(j)), read, { ariaLabel: `${words[role]} ${words[end]}` }));
      function read(_, { limits }) {
        const [low, high] = ends.map(({ value }) => parsed(value));
        if ((low ?? drawnEnd(0)) >= (high ?? drawnEnd(1))) throw refusal(words.reversed);
        if (logarithmic && Math.min(low ?? 1, high ?? 1) <= 0) throw refusal(words.not_positive);
        return { limits: { ...limits, [key]: low === null && high === null ? undefined : [low, high] } };
      }
      return setting(group(words[role], ends[0], "–", ends[1]));
    }

    const languages = Object.entries(LANGUAGES).map(([code, label]) => [code, label, { language: code }, () => (editor.edits.language ?? dimlens.state().screen.language) === code]);
    const title = box("title", () => editor.edits.title, () => words.no_title, (text) => ({ title: text || null }));
    const marks = () => editor.drawn.offers.points;
    return [
      section("size", true, size()),
      section("text", true, setting(line(words.title, title)), offers.texts.map((text, j) => setting(line(words[text.role], wording(`text-${j}`, text))))),
      section("groups", false, groups()),
      section("points", false,
        marks() && setting(line(words[marks().largest ? "largest" : "point_size"], number("point_size", "pt", () => marks().point_size))),
        marks() && setting(line(words.opacity, number("opacity", "%", () => marks().opacity))),
        selects && tick("highlight")),
      rows && section("labels", false,
        setting(oneOf("labels", ["none", "all", "chosen"])),
        chosenRows(),
        rows.selected.length && link("label_selection", (edits) => editor.labelling({ ...edits, labels: "chosen" }, rows.selected, true), () => true)),
      section("axes", false, offers.limits.map(limit), offers.grid !== undefined && tick("grid", offers.grid)),
      section("more", false,
        tick("caption"),
        setting(group(words.language, choices("language", languages))),
        setting(line(words.dpi, number("dpi", "dpi"))),
        link("reset_moves", () => ({ moved: null }), () => editor.edits.moved),
        link("reset", (edits) => Object.fromEntries(Object.keys(edits).map((key) => [key, null])), () => Object.keys(editor.edits).length)),
    ].filter(Boolean);
  }

  // Differs whenever the panel would have other controls.
  const outline = ({ name, content: { words, rows, selects }, drawn: { offers } }) =>
    JSON.stringify([name, words.size, selects, rows?.table, rows?.names.length, rows?.selected, offers.points?.largest, offers.grid, [offers.texts, offers.entries, offers.limits].flat().map(({ key, lasting, text }) => [key, lasting, text])]);

  dimlens.figureControls = { iconButton, filled, panel, outline };
})();
