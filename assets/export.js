// Saving files, and opening projects, recipes and new rows.
(() => {
  const { randomId, make, button, refusal } = dimlens.basics;
  const POLL_MS = 200;

  function save(blob, name) {
    const link = make("a", { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  // Its cause may be mended by the next change.
  function refuse(message) {
    dimlens.toast(message);
    const isShown = () => document.querySelector("#toast span")?.textContent === message;
    addEventListener("dimlens:state", () => isShown() && dimlens.toast(""), { once: true });
  }

  async function accepted(response) {
    if (!response.ok) throw refusal((await response.json()).message);
    return response;
  }

  // Asks again for as long as the server waits for a job.
  async function polled(name, body, signal, progress) {
    for (;;) {
      const response = await accepted(await dimlens.post(`export/${name}`, body, signal));
      if (response.status === 200) return response;
      progress((await response.json()).fraction);
      await dimlens.pause(POLL_MS);
    }
  }
  dimlens.files = { save, accepted, polled };

  // Runs `work` under a progress line with Cancel. `work` is given the way to ask the server.
  async function preparing(work) {
    const stop = new AbortController();
    const ticket = randomId();
    const label = document.getElementById("export-menu").dataset.preparing;
    const bar = make("progress", { ariaLabel: label });
    const cancel = button(dimlens.word("cancel"), () => stop.abort());
    const line = make("div", { className: "export-status", role: "status" }, make("span", {}, label), bar, cancel);
    (document.getElementById("export-statuses") ?? document.body.appendChild(make("div", { id: "export-statuses" }))).append(line);

    // The state is that of the click: changing a setting meanwhile does not change the file.
    const ask = (name, state) => polled(name, { state, ticket }, stop.signal, (fraction) => fraction && (bar.value = fraction));

    try {
      const [blob, name] = await work(ask);
      if (!stop.signal.aborted) save(blob, name);
    } catch (error) {
      if (stop.signal.aborted) dimlens.post("export/cancel", { ticket });
      else refuse(error.told ?? dimlens.word("failed"));
    } finally {
      line.remove();
    }
  }

  const download = ({ value }) =>
    preparing(async (ask) => {
      const response = await ask(value, await dimlens.settled());
      return [await response.blob(), decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1])];
    });

  const recipePath = () => `open/recipe/${dimlens.state().dataset}`;
  dimlens.uploadPath = ({ name }) => (/\.dimlens(\.zip)?$/i.test(name) ? "open/project" : /\.json$/i.test(name) ? recipePath() : undefined);

  const choose = (pathOf) => dimlens.fileInput((file) => dimlens.upload(file, pathOf(file))).click();

  Object.assign((dimlens.commands ??= {}), {
    download,
    editFigures: () => dimlens.edit({ "screen.figure": "map" }),
    openSaved: () => choose((file) => dimlens.uploadPath(file) ?? "open/project"),
    addColumns: () => choose(() => "open/columns"),
    placeRows: () => choose(() => "open/new-rows"),
  });
})();
