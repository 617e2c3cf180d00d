// A file chosen, dropped or pasted goes to the server as a stream. The analysis changes only if it can be read.
(() => {
  const { make, button } = dimlens.basics;
  let current;

  function report(text, fraction) {
    const bar = make("progress", { ariaLabel: text, ...(fraction !== undefined && { value: fraction }) });
    const parts = [make("span", {}, text), bar, button(dimlens.word("cancel"), () => current.abort(), "link")];
    document.getElementById("upload-status").replaceChildren(...(text ? parts : []));
  }

  dimlens.upload = (file, path = dimlens.uploadPath?.(file) ?? "upload") => {
    current?.abort();
    if (file.size > dimlens.given.uploadLimit) return dimlens.toast(dimlens.word("too_large"));
    const request = (current = new XMLHttpRequest()); // fetch does not report an upload's progress
    const { reading = {}, join = [] } = dimlens.state().recipe; // a recipe keeps the open table's layout and second files
    const own = path.startsWith("open/recipe") && { reading: JSON.stringify(reading), join: JSON.stringify(join) };
    request.open("PUT", dimlens.url(path));
    request.setRequestHeader("Dimlens-Upload", new URLSearchParams({ ...own, name: file.name })); // proxies log addresses
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => report(dimlens.word("uploading"), loaded / total);
    request.upload.onload = () => report(dimlens.word("reading"));
    request.onload = () => {
      const answer = request.response ?? { message: dimlens.word(request.status === 413 ? "refused" : "failed") };
      answer.action ? dimlens.act(answer.action, "dialog") : dimlens.accept(answer);
    };
    request.onerror = () => dimlens.toast(dimlens.word("upload_failed"));
    request.onloadend = () => report("");
    report(dimlens.word("uploading"), 0);
    request.send(file);
  };

  dimlens.fileInput = (onFile) => {
    const input = make("input", { type: "file" });
    input.onchange = () => {
      if (input.files.length) onFile(input.files[0]);
      input.value = ""; // so that choosing the same file again is a change
    };
    return input;
  };

  new MutationObserver((_, observer) => {
    const holder = document.getElementById("file-input");
    if (!holder) return;
    holder.append(dimlens.fileInput(dimlens.upload));
    observer.disconnect();
  }).observe(document.documentElement, { childList: true, subtree: true });

  const dragging = (on) => document.documentElement.classList.toggle("dragging", on);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    dragging(true);
  });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || dragging(false));
  addEventListener("drop", (event) => {
    dragging(false);
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    dimlens.upload(event.dataTransfer.files[0]);
  });

  addEventListener("paste", ({ target, clipboardData }) => {
    const text = clipboardData.getData("text/plain");
    if (target.matches?.("input:not([type=file], [type=checkbox]), textarea") || !/[\r\n]/.test(text.trim())) return;
    dimlens.upload(new File([text], dimlens.word("pasted")));
  });
})();
