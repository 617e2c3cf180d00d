// Talking to the server, and telling the user what it said.
(() => {
  const { make, button } = dimlens.basics;
  const RETRY_MS = (dimlens.RETRY_MS = 2000);
  const PATIENCE_MS = (dimlens.PATIENCE_MS = 60_000);
  const FROM_A_PROXY = [502, 503, 504];

  dimlens.pause = (milliseconds = RETRY_MS) => new Promise((resume) => setTimeout(resume, milliseconds));

  dimlens.url = (path, query = {}) => `${dimlens.given.prefix}/${path}?${new URLSearchParams({ ...query, lang: dimlens.state().screen.language })}`;

  dimlens.request = async (path, { signal = AbortSignal.timeout(PATIENCE_MS), ...options } = {}) => {
    const response = await fetch(dimlens.url(path), { signal, ...options });
    // To the password. The state and its queue outlive that, so this request is never answered.
    return response.status === 401 ? new Promise(() => location.reload()) : response;
  };

  dimlens.post = (path, body = {}, signal) =>
    dimlens.request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ state: dimlens.state(), ...body }), signal });

  // The server's answer, however long the connection is down.
  dimlens.ask = async (path, body) => {
    for (let tries = 0; ; tries++) {
      const response = await dimlens.post(path, body).catch(() => null);
      const text = response && !FROM_A_PROXY.includes(response.status) ? await response.text().catch(() => null) : null;
      if (text !== null) {
        if (tries) dimlens.toast("");
        return text.startsWith("{") ? JSON.parse(text) : { message: dimlens.word("failed") };
      }
      if (!tries) dimlens.toast(dimlens.word("unreachable"));
      await dimlens.pause();
    }
  };

  dimlens.toast = async (message, offer) => {
    await dimlens.mounted;
    const toast = document.getElementById("toast");
    const close = button(dimlens.word("close"), () => toast.replaceChildren());
    const accept = offer && button(offer.label, () => (offer.action ? dimlens.act(offer.action) : dimlens.accept({ edits: offer.edits })), "primary");
    toast.replaceChildren(...(message ? [make("span", {}, message), accept, close].filter(Boolean) : []));
  };
})();
