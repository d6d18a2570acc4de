// Saving a chart as SVG or PNG, and rows as CSV. What is saved says what it is, of when, and on what terms,
// including any calls that a figure follows, which are in words in its `data-calls`.

const { page: PAGE, light: LIGHT } = JSON.parse(document.getElementById("page").textContent);
const SAVED_WIDTH = 720;

function download(blob, title, format) {
  const name = `${PAGE.title} ${title}`.toLowerCase().match(/[\p{L}\p{N}]+/gu).join("-").slice(0, 120);
  const link = html("a", { href: URL.createObjectURL(blob), download: `${name}.${format}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** The drawing between its title and its source, as the text of a file that needs no style sheet. */
function framed(drawing, title, caption) {
  const margin = 24;
  const parts = [];
  let y = margin;
  const write = (text, size, colour, weight = 400) => {
    if (!text) return;
    const lines = wrap(text, SAVED_WIDTH, size, weight);
    const height = lines.length * size * LINE_HEIGHT;
    parts.push(label(lines, margin, y + height / 2, { size, colour, weight }));
    y += height + 6;
  };
  write(PAGE.warning, 14, "rep", 700);
  write(title, 20, "ink", 700);
  write(PAGE.condition && `Supposing that ${PAGE.condition}.`, 13, "ink", 700);
  write(caption, 13, "muted");
  const height = drawing.viewBox.baseVal.height;
  parts.push(filled(drawing, { x: margin, y: y + 6, width: SAVED_WIDTH, height }, []));
  y += height + 20;
  for (const caution of PAGE.cautions) write(caution, 11, "ink");
  write(`${PAGE.title}. ${PAGE.date}. Source: ${PAGE.source}.`, 11, "muted");

  const size = { width: SAVED_WIDTH + 2 * margin, height: Math.ceil(y + margin - 6) };
  const whole = filled(picture(size.width, size.height, [svg("rect", { ...size, fill: paint("paper") }), ...parts]), size, []);
  for (const name of ["fill", "stroke"]) {
    for (const element of whole.querySelectorAll(`[${name}^="var("]`)) {
      element.setAttribute(name, LIGHT[element.getAttribute(name).slice("var(--".length, -1)]);
    }
  }
  // XML has no way to write control characters.
  return new XMLSerializer().serializeToString(whole).replace(/[\0-\x08\v\f\x0e-\x1f]/g, " ");
}

async function asPng(svgText) {
  const [image, sharpness] = [new Image(), 2];
  image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svgText)}`;
  await image.decode();
  const canvas = html("canvas", { width: sharpness * image.width, height: sharpness * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function onSave(figure, save) {
  for (const button of figure.querySelectorAll("[data-save]")) {
    button.addEventListener("click", () => save(button.dataset.save, figure.querySelector("h3").textContent));
  }
}

/** `draw(width)` gives the figure's picture as it now stands. */
function offerPicture(figure, draw) {
  onSave(figure, async (format, title) => {
    const caption = figure.dataset.calls || figure.querySelector("figcaption p")?.textContent;
    const text = framed(draw(SAVED_WIDTH), title, caption);
    download(format === "png" ? await asPng(text) : new Blob([text], { type: "image/svg+xml" }), title, format);
  });
}

function csvCell(text) {
  const isFormula = /^[=+\-@\t\r]/.test(text) && !/^-[\d.]+(e[-+]?\d+)?$/.test(text);
  const safe = isFormula ? `'${text}` : text;
  return /[",\n\r]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** `rows()` gives the heads and then the rows. As in the result's own files, a warning is first and conditions last. */
function offerCsv(figure, rows) {
  const present = (labels) => Object.entries(labels).filter(([, text]) => text);
  onSave(figure, (format, title) => {
    const before = present({ warning: PAGE.warning });
    const after = present({ given: PAGE.condition, calls: figure.dataset.calls, caution: PAGE.cautions.join(" ") });
    const lines = rows().map((row, at) => {
      const cells = (labels) => labels.map(([head, text]) => (at ? text : head));
      return `${[...cells(before), ...row, ...cells(after)].map(csvCell).join(",")}\n`;
    });
    // The byte-order mark tells a spreadsheet that this is UTF-8.
    download(new Blob(["\ufeff", ...lines], { type: "text/csv" }), title, format);
  });
}
