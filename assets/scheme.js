// Light or dark: the system's, until the user chooses. components/index.py has this run before the first paint.
(() => {
  const dimlens = (window.dimlens ??= {});
  const system = matchMedia("(prefers-color-scheme: dark)");
  const wanted = () => JSON.parse(localStorage.getItem("dimlens.dark")) ?? system.matches;
  let dark = wanted();
  dimlens.isDark = () => dark;
  document.documentElement.classList.toggle("dark", dark);

  system.addEventListener("change", () => {
    dark = wanted();
    if (dimlens.state?.()) dimlens.rewrite((state) => ({ ...state, screen: { ...state.screen, dark } }));
  });

  addEventListener("dimlens:state", () => {
    const chosen = Boolean(dimlens.state().screen.dark);
    if (chosen !== dark) localStorage.setItem("dimlens.dark", (dark = chosen));
  });
})();
