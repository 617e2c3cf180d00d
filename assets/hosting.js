// Shared links, My data, and what the page does when the server turns it away or it is closed.
(() => {
  const dimlens = (window.dimlens ??= {});
  const COPIED_MS = 1500;
  const tokenIn = (address) => new URLSearchParams(address.hash.slice(1)).get("share");

  (dimlens.openers ??= []).push(async (address) => {
    const token = tokenIn(address);
    if (token === null) return;
    const answer = await dimlens.post("action/open_link", { arguments: { token } }).then((response) => response.json()).catch(() => null);
    if (answer) address.hash = ""; // so that a reload keeps the recipient's changes, but tries an unanswered link again
    if (answer?.message) whenDrawn(() => dimlens.toast(answer.message));
    return answer?.edits;
  });
  addEventListener("hashchange", () => tokenIn(location) !== null && location.reload());

  // The toast's own words come with the first drawing.
  function whenDrawn(then) {
    new MutationObserver((_, observer) => (observer.disconnect(), then())).observe(document.documentElement, { attributeFilter: ["data-tab"] });
  }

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

  // Dash tells only the console when the server refuses a request, and the page would wait for ever.
  const send = window.fetch;
  window.fetch = async (resource, options) => {
    const response = await send(resource, options);
    if (response.status === 401) location.reload(); // to the password; the state outlives that
    else if (!response.ok && response.url.includes("_dash-update-component")) {
      const answer = await response.clone().json().catch(() => null);
      if (answer?.message) {
        document.documentElement.classList.remove("waiting", "busy");
        dimlens.toast(answer.message);
      }
    }
    return response;
  };

  addEventListener("pagehide", () => {
    if (!document.documentElement.classList.contains("busy")) return;
    navigator.sendBeacon(dimlens.url("leave", { page: dash_component_api.getLayout("request").props.data.page }));
  });
})();
