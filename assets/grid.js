// The Table tab's cells: plain text, or in the top row a column's histogram with two lines under it.
(window.dashAgGridComponentFunctions ??= {}).Cell = ({ value }) => {
  if (!value?.lines) return value ?? null;
  const picture = value.image ? React.createElement("img", { src: value.image, alt: "" }) : React.createElement("span");
  const lines = value.lines.map((line) => React.createElement("div", null, line));
  return React.createElement("div", { className: "overview" }, picture, ...lines);
};

// The sort, order and widths of its columns go into the state, from which the next grid is drawn.
(window.dashAgGridFunctions ??= {}).keepColumns = ({ api, type, column, finished, source }) => {
  if (finished === false || !source?.startsWith("ui")) return;
  const kept = dimlens.state().screen.grid ?? [];
  const resized = (field) => (type === "columnResized" && field === column?.getColId()) || kept.some((one) => one.field === field && one.width);
  const shown = api.getColumnState().map(({ colId, width, sort }) => ({ field: colId, width: resized(colId) ? width : null, sort }));
  const sorted = shown.some(({ sort }) => sort);
  const others = kept.filter(({ field }) => !api.getColumn(field));
  dimlens.amend({ "screen.grid": [...shown, ...others.map((other) => (sorted ? { ...other, sort: null } : other))] });
};

// The Table tab's rows. The grid asks for no other block until it has this one, so this goes on trying.
(() => {
  async function rows(block, state) {
    const isShown = () => document.querySelector(`#table[data-version="${state.version}"]`);
    for (let told = false; block && isShown(); told = true) {
      const answer = await dimlens.ask("rows", { state, block });
      if (answer.rowData) return (told && dimlens.toast(""), answer);
      if (!told) dimlens.toast(answer.message);
      await dimlens.pause();
    }
    return dash_clientside.no_update;
  }

  dimlens.basics.forDash({ rows });
})();
