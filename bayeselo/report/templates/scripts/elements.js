// Making elements. Text only ever goes in as text nodes, so a user's words cannot become markup.

const FONT = '"Helvetica Neue", Helvetica, Arial, sans-serif';
const LINE_HEIGHT = 1.25;

const paint = (colour) => `var(--${colour})`;
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const dataIn = (parent) => JSON.parse(parent.querySelector(":scope > script[type='application/json']").textContent);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, typeof value === "number" ? +value.toFixed(2) : value);
  }
  for (const child of [children].flat()) element.append(child);
  return element;
}

function html(tag, attributes = {}, children = []) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, children = []) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function picture(width, height, children) {
  return svg("svg", { viewBox: `0 0 ${width} ${Math.ceil(height)}`, "font-family": FONT, "font-size": 12 }, children);
}

const ruler = html("canvas").getContext("2d");

function textWidth(text, size = 12, weight = 400) {
  ruler.font = `${weight} ${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

/** The text as lines that fit a width. A word that is too long by itself is broken, not cut short. */
function wrap(text, width, size = 12, weight = 400) {
  const fits = (line) => textWidth(line.trimEnd(), size, weight) <= width;
  const pieces = text.split(/(?<= )/).flatMap((word) => (fits(word) ? [word] : [...word]));
  const lines = [""];
  for (const piece of pieces) {
    if (lines.at(-1) && !fits(lines.at(-1) + piece)) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines.map((line) => line.trimEnd());
}

/** Lines of text, centred up and down on y. */
function label(lines, x, y, { colour = "muted", anchor = "start", size = 12, weight } = {}) {
  const look = { fill: paint(colour), "text-anchor": anchor, "font-size": size, "font-weight": weight };
  return svg("g", look, [lines].flat().map((line, at, all) => {
    return svg("text", { x, y: y + size * (0.35 + LINE_HEIGHT * (at - (all.length - 1) / 2)) }, line);
  }));
}

/** A key that flows over as many lines as it needs. Each entry has a name, and a swatch(x, y) 16 pixels wide. */
function flowingKey(entries, width) {
  const [swatchWidth, gap, lineHeight] = [21, 14, 18];
  const group = svg("g", { class: "legend" });
  let [x, y] = [0, 0];
  for (const { name, swatch } of entries) {
    const lines = wrap(name, width - swatchWidth);
    if (x && x + swatchWidth + textWidth(name) > width) [x, y] = [0, y + lineHeight];
    const middle = y + (lines.length * lineHeight) / 2;
    group.append(swatch(x, middle), label(lines, x + swatchWidth, middle));
    x += swatchWidth + textWidth(name) + gap;
    y += (lines.length - 1) * lineHeight;
  }
  return { group, height: entries.length ? y + lineHeight + 4 : 0 };
}

/** A map with the key to its stepped colours beneath it. */
function withKey(map, width, height, { colours, labels }) {
  const key = flowingKey(labels.map((name, at) => ({
    name,
    swatch: (x, y) => svg("rect", { x: x + 3, y: y - 6, width: 12, height: 12, fill: paint(colours[at]) }),
  })), width);
  return picture(width, height + 10 + key.height, [map, svg("g", { transform: `translate(0 ${height + 10})` }, key.group)]);
}
