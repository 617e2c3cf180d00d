// Keeps the keyboard's place when a redraw, or a dialog or menu that closes, takes the focused control away.
(() => {
  const CONTROL = "button, summary, input, select, textarea, a[href], [tabindex]";
  const DIALOG = (dimlens.DIALOG = "dialog[open], [role=dialog]");
  const places = { page: null, dialog: null }; // the page's is what opened the dialog, while there is one
  let byKeys = false;
  let hadDialog = false;

  const isHiddenByFold = (part) => (part.matches("summary") ? part.parentNode.parentNode : part).closest("details:not([open])");
  const isUsable = (part) => part.isConnected && !part.disabled && part.getClientRects().length > 0 && !isHiddenByFold(part);
  const nameOf = (part) => part.id || part.ariaLabel || part.textContent;
  dimlens.tabStops = (within) => [...within.querySelectorAll(CONTROL)].filter((part) => part.tabIndex >= 0 && isUsable(part));

  function note({ target }) {
    const control = target.closest?.(CONTROL);
    // Each ancestor, with the control's rank among its controls: some of them will outlive it.
    const around = [];
    for (let part = control?.parentElement; part; part = part.parentElement) around.push([part, [...part.querySelectorAll(CONTROL)].indexOf(control)]);
    if (target.closest?.(DIALOG)) places.dialog = control && { control, name: nameOf(control), around };
    else if (!document.querySelector(DIALOG)) places.page = control && { control, name: nameOf(control), around };
  }

  // The control, or the one that was drawn in its stead, or the menu that hides it, or its nearest neighbour.
  function successor({ control, name, around }) {
    if (isUsable(control)) return control;
    const fold = control.isConnected && isHiddenByFold(control);
    if (fold && isUsable(fold.firstElementChild)) return fold.firstElementChild;
    const left = around.filter(([part]) => part.isConnected && dimlens.tabStops(part).length);
    if (!left.length) return null;
    const [nearest, rank] = left[0];
    const stops = dimlens.tabStops(nearest);
    const following = [...nearest.querySelectorAll(CONTROL)].slice(rank).find((part) => stops.includes(part));
    return stops.find((part) => nameOf(part) === name) ?? following ?? stops.at(-1);
  }

  function restore() {
    const hasDialog = Boolean(document.querySelector(DIALOG));
    const justClosed = hadDialog && !hasDialog;
    hadDialog = hasDialog;
    if (justClosed) places.dialog = null;
    const place = hasDialog ? places.dialog : places.page;
    if (!place || !(byKeys || justClosed)) return;
    const focused = document.activeElement;
    const isLost = focused === document.body ? justClosed || !isUsable(place.control) : !isUsable(focused);
    if (isLost) successor(place)?.focus({ preventScroll: !byKeys });
  }

  addEventListener("focusin", note, true);
  addEventListener("keydown", () => (byKeys = true), true);
  addEventListener("pointerdown", () => (byKeys = false), true);
  addEventListener("click", (event) => byKeys || note(event), true); // Safari's buttons take no focus
  new MutationObserver(restore).observe(document.documentElement, { childList: true, subtree: true, attributeFilter: ["open", "disabled", "hidden", "data-tab"] });
})();
