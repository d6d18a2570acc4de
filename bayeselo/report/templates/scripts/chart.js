// Laying out a chart of chart.py at any width, and reading its values by pointer or keyboard.

const TICK_GAP = 8;
const REACH = 60; // pixels from the pointer to the farthest value that it picks
const PRINTED_WIDTHS = { half: 430, whole: 860 };

function scale(axis, start, end) {
  const toPixels = (value) => start + ((value - axis.low) / (axis.high - axis.low)) * (end - start);
  return Object.assign(toPixels, { ends: [start, end] });
}

/** Text that is centred on a place, but moved to stay within the chart. Any that would hit the last is left out. */
function labelsAlong(entries, y, width, look) {
  let taken = -Infinity;
  return entries.toSorted(([one], [other]) => one - other).flatMap(([x, text]) => {
    const half = textWidth(text) / 2;
    const middle = clamp(x, half, width - half);
    if (middle - half < taken + 4) return [];
    taken = middle + half;
    return label(text, middle, y, { ...look, anchor: "middle" });
  });
}

function layOut(chart, width) {
  const named = chart.marks.filter((mark) => mark.name);
  const key = flowingKey(named.map((mark) => ({ name: mark.name, swatch: (x, y) => swatchOf(mark, x, y) })), width);
  const ruled = chart.marks.filter((mark) => mark.kind === "Rule" && mark.label);
  const names = chart.y.ticks.map(([, text]) => wrap(text, 0.42 * width));
  const tallest = Math.max(0, ...names.map((lines) => lines.length));
  const height = Math.max(chart.height, chart.y.rows ? names.length * (tallest * 12 * LINE_HEIGHT + 3) : 0);
  const left = Math.max(0, ...names.flat().map((line) => textWidth(line) + TICK_GAP));
  const yTitleHeight = chart.y.title ? 20 : 0;
  const top = key.height + yTitleHeight + (ruled.length ? 20 : 8);
  const [x, y] = [scale(chart.x, left, width - TICK_GAP), scale(chart.y, top + height, top)];
  const xTitle = chart.x.title ? wrap(chart.x.title, width - left) : [];
  const [bottom, xTitleHeight] = [top + height, xTitle.length * 12 * LINE_HEIGHT];

  const grid = chart.y.rows
    ? chart.x.ticks.map(([value]) => `M${point(x(value), top)}V${bottom}`)
    : chart.y.ticks.map(([value]) => `M${point(left, y(value))}H${x.ends[1]}`);
  const ticks = chart.x.ticks.map(([value]) => `M${point(x(value), bottom)}v4`);
  const drawing = picture(width, bottom + 26 + xTitleHeight, [
    key.group,
    label(chart.y.title, 0, key.height + yTitleHeight / 2),
    stroke(grid.join(""), "grid", 1),
    stroke(`M${point(left, bottom)}H${x.ends[1]}${ticks.join("")}`, "grey", 1),
    svg("g", { class: "y-ticks" }, chart.y.ticks.map(([value], at) => {
      return label(names[at], left - TICK_GAP, y(value), { anchor: "end", colour: chart.y.rows ? "ink" : "muted" });
    })),
    svg("g", { class: "x-ticks" }, labelsAlong(chart.x.ticks.map(([value, text]) => [x(value), text]), bottom + 14, width)),
    label(xTitle, (left + width) / 2, bottom + 25 + xTitleHeight / 2, { anchor: "middle" }),
    ...chart.marks.map((mark) => drawMark(mark, x, y)),
    ...labelsAlong(ruled.map((rule) => [x(rule.x), rule.label]), top - 10, width, { colour: "ink" }),
  ]);
  const inOrder = chart.y.rows ? (one, other) => one.y - other.y : (one, other) => one.x - other.x;
  return { drawing, targets: chart.marks.flatMap((mark) => targetsOf(mark, x, y)).sort(inOrder) };
}

/** In a chart of rows, anywhere along a row picks it. */
function nearest(targets, x, y, inRows) {
  const distance = (target) => {
    const down = y - clamp(y, Math.min(target.y, target.foot), Math.max(target.y, target.foot));
    return Math.hypot((x - target.x) / (inRows ? 20 : 1), down);
  };
  const best = targets.reduce((one, other) => (distance(other) < distance(one) ? other : one), targets[0]);
  return best && distance(best) <= REACH ? best : undefined;
}

function setUpChart(figure) {
  const [chart, plot, tip] = [dataIn(figure), figure.querySelector(".plot"), tipFor(figure)];
  const ring = svg("circle", { r: 6, fill: "none", stroke: paint("ink"), "stroke-width": 2 });
  let drawn, picked;

  function draw(width) {
    if (!width || width === drawn?.width) return;
    drawn = { width, ...layOut(chart, width) };
    plot.replaceChildren(drawn.drawing);
    pick(undefined);
  }

  function pick(target) {
    picked = target;
    if (!target) {
      ring.remove();
      return tip.hide();
    }
    drawn.drawing.append(filled(ring, { cx: target.x, cy: target.y }, []));
    const onScreen = new DOMPoint(target.x, target.y).matrixTransform(drawn.drawing.getScreenCTM());
    tip.show(target.text, onScreen.x, onScreen.y);
  }

  onPointing(plot, (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(drawn.drawing.getScreenCTM().inverse());
    pick(nearest(drawn.targets, x, y, chart.y.rows));
  }, () => pick(undefined));
  plot.addEventListener("keydown", (event) => {
    const [at, last] = [drawn.targets.indexOf(picked), drawn.targets.length - 1];
    const back = at < 0 ? last : at - 1;
    const next = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: back, ArrowUp: back, Home: 0, End: last }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    pick(drawn.targets[clamp(next, 0, last)]);
  });

  const fit = () => matchMedia("print").matches || draw(plot.clientWidth);
  fit();
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(plot);
  figure.addEventListener("printing", () => draw(PRINTED_WIDTHS[figure.matches(".pair > :not(:only-child)") ? "half" : "whole"]));
  figure.addEventListener("printed", fit);
  offerPicture(figure, (width) => layOut(chart, width).drawing);
}
