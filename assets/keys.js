// What keys do: the shortcuts, Esc, and the arrows in a number box or a menu.
(() => {
  const { closePopovers, commitTyped } = dimlens.controls;
  const OPEN_LIST = "[aria-haspopup=listbox][data-expanded]";
  const TEXT_BOX = "input:not([type=checkbox], [type=file], [type=range], [type=color], [readonly]), textarea";
  const { DIALOG } = dimlens; // from focus.js, which Dash loads earlier, by its name
  const SIGNS = { ArrowUp: 1, ArrowDown: -1 };

  // Lists and dialogs close themselves.
  function closeUppermost(event) {
    const popover = [...document.querySelectorAll("details.popover[open]")].at(-1);
    if (popover) {
      event.stopImmediatePropagation(); // or the dialog under it would close too
      popover.open = false;
      popover.querySelector("summary").focus();
    } else if (dimlens.state().screen.unfolded && !document.querySelector(DIALOG)) {
      dimlens.edit({ "screen.unfolded": false });
      document.getElementById("unfold").focus();
    }
  }

  // First of all listeners, since Mantine would also act on these keys.
  addEventListener("keydown", (event) => {
    // Safari ends a conversion before its Enter, which then has only this code to tell it by.
    if (event.isComposing || event.keyCode === 229) return event.stopImmediatePropagation();
    if (event.key === "Escape" && !event.target.matches(OPEN_LIST)) closeUppermost(event);
  }, true);

  function stepNumber(box, sign) {
    const stepper = box.closest(".stepper");
    if (stepper) return stepper.querySelector(sign > 0 ? ".icon-plus" : ".icon-minus").click();
    const value = Number.parseFloat((box.value || box.placeholder).normalize("NFKC").replaceAll(",", ""));
    if (Number.isNaN(value)) return;
    const step = value > 0 && value < 1 ? 0.1 : 1;
    box.setRangeText(Math.max(0, Number((value + sign * step).toPrecision(12))), 0, box.value.length, "end");
    for (const name of ["input", "change"]) box.dispatchEvent(new Event(name, { bubbles: true }));
    commitTyped();
  }

  function stepThrough(popover, sign) {
    const stops = dimlens.tabStops(popover);
    stops.at((stops.indexOf(document.activeElement) - sign) % stops.length).focus();
  }

  function arrow(event) {
    const { target, key } = event;
    const popover = target.closest("details.popover[open]:has(button, input)");
    if (target.matches("[data-number], [inputmode=decimal]")) stepNumber(target, SIGNS[key]);
    else if (popover && target.matches("button, summary, [type=checkbox]")) stepThrough(popover, SIGNS[key]);
    else return;
    event.preventDefault();
  }

  function shortcut(event) {
    const { target, ctrlKey, metaKey, shiftKey, altKey, repeat } = event;
    if (altKey || target.matches(`${TEXT_BOX}, ${OPEN_LIST}`)) return;
    const key = event.key.toLowerCase();
    // On a Mac, Cmd+Y is the browser's own.
    if (((ctrlKey || metaKey) && key === "z") || (ctrlKey && key === "y")) {
      event.preventDefault();
      dimlens.commands[key === "y" || shiftKey ? "redo" : "undo"]();
    } else if (key === "p" && !(ctrlKey || metaKey || repeat) && !target.closest(`[aria-haspopup], .popover[open], ${DIALOG}`)) {
      dimlens.edit({ "screen.projector": !dimlens.state().screen.projector });
    }
  }

  // In the capture phase, while a list is still as open or closed as the user saw it.
  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter") commitTyped();
    else if (event.key in SIGNS) arrow(event);
    else if (event.key) shortcut(event); // autofill sends none
  }, true);
  document.addEventListener("keyup", ({ key, target }) => key === "Tab" && closePopovers(target));
})();
