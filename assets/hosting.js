// Shared and private links, My data, and signing out.
(() => {
  const COPIED_MS = 1500;

  const ask = async (name, given) => (await dimlens.post(`action/${name}`, { arguments: given })).json();
  // A browser answers "no" by itself to a question from a tab in the background.
  const seen = () => document.hidden && new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));

  // By the name in an address's fragment.
  const LINKS = {
    share: (token) => ask("open_link", { token }),
    async start(key, fragment) {
      const answer = await ask("start", { key });
      return answer.message || !fragment.has("table") ? answer : ask("reopen", { dataset: fragment.get("table") });
    },
    async key(key) {
      const answer = await ask("follow_key", { key });
      if (!answer.question) return answer;
      await seen();
      return confirm(answer.question) ? ask("follow_key", { key, agreed: "yes" }) : answer;
    },
  };
  const fragmentOf = (address) => new URLSearchParams(address.hash.slice(1));
  const linkIn = (address) => [...fragmentOf(address)].find(([name]) => Object.hasOwn(LINKS, name));

  (dimlens.openers ??= []).push(async (address) => {
    const [name, value] = linkIn(address) ?? [];
    if (!name) return;
    const { edits, message } = await LINKS[name](value, fragmentOf(address));
    address.hash = ""; // so that a reload keeps the recipient's changes, but tries an unanswered link again
    if (message) dimlens.toast(message);
    return edits;
  });
  addEventListener("hashchange", () => linkIn(location) && location.reload());

  Object.assign((dimlens.commands ??= {}), {
    confirm: ({ dataset }) => confirm(dataset.question) && dimlens.act(JSON.parse(dataset.then)),
    signOut: () => dimlens.post("sign-out").then(() => location.reload(), () => dimlens.toast(dimlens.word("failed"))),
    enlargeCode: () => document.getElementById("link-code").requestFullscreen(),
    // The clipboard API exists only over HTTPS, and a classroom's server often has none.
    // Safari copies only while something is selected, and nothing inside a button can be.
    copy(button) {
      const field = dimlens.basics.make("textarea", { value: button.dataset.text, readOnly: true });
      field.style.cssText = "position: fixed; top: 0; opacity: 0";
      button.after(field); // within the dialog, which keeps the focus to itself
      field.focus({ preventScroll: true });
      field.setSelectionRange(0, field.value.length);
      button.classList.toggle("copied", document.execCommand("copy"));
      button.focus();
      field.remove();
      setTimeout(() => button.classList.remove("copied"), COPIED_MS);
    },
  });
  document.addEventListener("click", ({ target }) => target === document.fullscreenElement && document.exitFullscreen());
})();
