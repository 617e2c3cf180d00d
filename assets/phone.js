// What the layout of assets/phone.css needs to know of the state.
(() => {
  let shown;
  addEventListener("dimlens:state", () => {
    const { screen, lesson } = dimlens.state();
    document.documentElement.classList.toggle("unfolded", Boolean(screen.unfolded));
    // It is the window that scrolls there, so another tab or step of a lesson has to start from its top.
    if (shown !== (shown = `${screen.tab} ${lesson?.name} ${lesson?.step}`)) scrollTo(0, 0);
  });
})();
