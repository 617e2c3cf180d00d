// A drawn figure as a PDF, SVG or PNG file. core/export/figure_files.py gives it its type.
(() => {
  const { refusal } = dimlens.basics;
  const MM_PER_INCH = 25.4;
  const MOST_PIXELS = 120_000_000;
  const LONGEST_SIDE = 16_384; // of a canvas
  const HEADER_BYTES = 33; // a PNG's signature and first chunk

  async function typeset(bare, kind) {
    for (const name of ["data-label", "data-row", "data-unformatted"]) for (const node of bare.querySelectorAll(`[${name}]`)) node.removeAttribute(name);
    const body = new XMLSerializer().serializeToString(bare);
    const response = await dimlens.request(`export/figure.${kind}`, { method: "POST", headers: { "Content-Type": "image/svg+xml" }, body });
    return new Blob([await (await dimlens.files.accepted(response)).blob()], { type: kind === "pdf" ? "application/pdf" : "image/svg+xml" });
  }

  function crc32(bytes) {
    let crc = ~0;
    for (const byte of bytes) {
      crc ^= byte;
      for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
  }

  // A canvas cannot state its resolution, so the PNG's pHYs chunk is written here.
  function withResolution(png, dpi) {
    const chunk = new Uint8Array(21);
    const view = new DataView(chunk.buffer);
    view.setUint32(0, 9);
    chunk.set(new TextEncoder().encode("pHYs"), 4);
    for (const at of [8, 12]) view.setUint32(at, Math.round((1000 * dpi) / MM_PER_INCH));
    chunk[16] = 1; // per metre
    view.setInt32(17, crc32(chunk.subarray(4, 17)));
    return new Blob([png.slice(0, HEADER_BYTES), chunk, png.slice(HEADER_BYTES)], { type: "image/png" });
  }

  async function png({ whole, edits: { width, height, dpi } }, words) {
    const sides = [width, height].map((side) => Math.round((side * dpi) / MM_PER_INCH));
    if (sides[0] * sides[1] > MOST_PIXELS || Math.max(...sides) > LONGEST_SIDE) throw refusal(words.too_many_pixels);
    const image = Object.assign(new Image(), { src: URL.createObjectURL(await typeset(whole(), "svg")) });
    await image.decode().finally(() => URL.revokeObjectURL(image.src));
    const canvas = new OffscreenCanvas(...sides);
    Object.assign(canvas.getContext("2d"), { fillStyle: "#fff" }).fillRect(0, 0, ...sides);
    canvas.getContext("2d").drawImage(image, 0, 0, ...sides);
    return withResolution(await canvas.convertToBlob({ type: "image/png" }), dpi);
  }

  dimlens.figureFile = (drawn, kind, words) => (kind === "png" ? png(drawn, words) : typeset(drawn.whole(), kind));
})();
