// Shared links, My data, and what the page does when the server turns it away or it is closed.
(() => {
  const dimlens = (window.dimlens ??= {});
  const COPIED_MS = 1500;
  const tokenIn = (address) => new URLSearchParams(address.hash.slice(1)).get("share");

  (dimlens.openers ??= []).push(async (address) => {
    const token = tokenIn(address);
    if (token === null) return;
    const { edits, message } = await (await dimlens.post("action/open_link", { arguments: { token } })).json();
    address.hash = ""; // so that a reload keeps the recipient's changes, but tries an unanswered link again
    if (message) dimlens.toast(message);
    return edits;
  });
  addEventListener("hashchange", () => tokenIn(location) !== null && location.reload());

  Object.assign((dimlens.commands ??= {}), {
    confirm: ({ dataset }) => confirm(dataset.question) && dimlens.act(JSON.parse(dataset.then)),
    enlargeCode: () => document.getElementById("link-code").requestFullscreen(),
    // The clipboard API exists only over HTTPS, and a classroom's server often has none.
    copy(button) {
      const put = (event) => (event.clipboardData.setData("text/plain", button.dataset.text), event.preventDefault());
      document.addEventListener("copy", put, { once: true });
      button.classList.toggle("copied", document.execCommand("copy"));
      setTimeout(() => button.classList.remove("copied"), COPIED_MS);
    },
  });
  document.addEventListener("click", ({ target }) => target === document.fullscreenElement && document.exitFullscreen());
})();
