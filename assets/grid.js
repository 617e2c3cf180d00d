// The Table tab's cells: plain text, or in the top row a column's histogram with two lines under it.
(window.dashAgGridComponentFunctions ??= {}).Cell = ({ value }) => {
  if (!value?.lines) return value ?? null;
  const picture = value.image ? React.createElement("img", { src: value.image, alt: "" }) : React.createElement("span");
  const lines = value.lines.map((line) => React.createElement("div", null, line));
  return React.createElement("div", { className: "overview" }, picture, ...lines);
};

(window.dimlens ??= {}).loadGrid = () =>
  window.dash_ag_grid ?? new Promise((onload, onerror) => {
    const { src } = document.querySelector("script[type=on-demand]");
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
