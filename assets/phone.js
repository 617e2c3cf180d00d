// Between the state and the layout of assets/phone.css.
(() => {
  const narrow = matchMedia("(max-width: 44rem)");
  const tell = () => Boolean(dimlens.state().screen.narrow) === narrow.matches || dimlens.amend({ "screen.narrow": narrow.matches });
  narrow.addEventListener("change", () => dimlens.state?.() && (tell(), dimlens.redraw()));

  let shown;
  addEventListener("dimlens:state", () => {
    const { screen, lesson } = dimlens.state();
    tell();
    document.documentElement.classList.toggle("unfolded", Boolean(screen.unfolded));
    // It is the window that scrolls there, so another tab or step of a lesson has to start from its top.
    if (shown !== (shown = `${screen.tab} ${lesson?.name} ${lesson?.step}`)) scrollTo(0, 0);
  });
})();
