// Turns clicks and inputs into edits, as components/widgets.py describes them on each control.
(() => {
  const { slotOf } = dimlens.basics;

  function closePopovers(except) {
    for (const popover of document.querySelectorAll("details.popover[open]")) {
      if (!popover.contains(except)) popover.open = false;
    }
  }

  // Fixed to the window, so that a popover is not clipped by a panel that scrolls.
  function placePopover(popover) {
    const body = popover.querySelector(".popover-body");
    const anchor = popover.querySelector("summary").getBoundingClientRect();
    const left = Math.max(8, Math.min(anchor.left, innerWidth - body.offsetWidth - 8));
    const below = anchor.bottom + body.offsetHeight + 12 < innerHeight;
    const top = below ? anchor.bottom + 4 : Math.max(8, anchor.top - body.offsetHeight - 4);
    Object.assign(body.style, { left: `${left}px`, top: `${top}px`, visibility: "visible" });
  }

  document.addEventListener("toggle", ({ target }) => {
    if (!target.matches("details.popover")) return;
    if (target.open) placePopover(target);
    else target.querySelector(".popover-body").style.visibility = "";
  }, true);
  document.addEventListener("scroll", ({ target }) => target.matches?.("#steps, #cards") && closePopovers(null), true);

  document.addEventListener("click", ({ target, detail }) => {
    const control = target.closest("[data-edit], [data-action], [data-command]");
    // Mantine draws a list's options outside the menu that the list is in.
    if (target.isConnected && !target.closest("[role=listbox]")) closePopovers(control && !control.closest(".menu") ? null : target);
    // A double click is one click: by its second, another control may have moved under the pointer.
    if (!control || (detail > 1 && !control.dataset.repeats)) return;
    commitTyped(); // Safari's buttons take no focus
    const { edit, action, command } = control.dataset;
    if (edit) dimlens.edit(JSON.parse(edit), slotOf(control));
    else if (action) dimlens.act(JSON.parse(action), slotOf(control));
    else dimlens.commands[command](control);
  });

  // Typed text counts on Enter or on leaving its box. Dash would report it only after the click that left the box.
  let typedIn = null;
  function commitTyped() {
    const box = typedIn;
    typedIn = null;
    if (box) dimlens.act({ ...JSON.parse(box.dataset.typed), value: box.value }, slotOf(box));
  }
  document.addEventListener("input", ({ target }) => target.dataset.typed && (typedIn = target));
  document.addEventListener("focusout", commitTyped);

  dimlens.controls = { closePopovers, commitTyped };

  // Dash also calls this when it draws a control, so only a value other than the one drawn is the user's.
  function changed() {
    for (const { prop_id, value } of dash_clientside.callback_context.triggered) {
      if (!prop_id.startsWith("{")) continue;
      const id = JSON.parse(prop_id.slice(0, prop_id.lastIndexOf(".")));
      const props = dash_component_api.getLayout(id)?.props;
      const binding = props && JSON.parse(props["data-binding"]);
      if (!binding || JSON.stringify(value ?? null) === JSON.stringify(binding.shown)) continue;
      dash_clientside.set_props(id, { "data-binding": JSON.stringify({ ...binding, shown: value ?? null }) });
      const slot = slotOf(document.getElementById(dash_component_api.stringifyId(id)));
      if (binding.action) dimlens.act({ ...binding.action, value }, slot);
      else if (binding.edits) dimlens.edit(binding.edits[value] ?? {}, slot);
      else dimlens.edit({ ...binding.also, [binding.path]: value === "" ? null : (value ?? null) }, slot);
    }
  }

  dimlens.basics.forDash({ changed });
})();
