// Drawing each kind of mark in chart.py. `x` and `y` turn values into pixels, and have the ends of their axes.

const DASHES = "5 4";
const colourOf = (mark, at) => (Array.isArray(mark.colour) ? mark.colour[at] : mark.colour);
const point = (x, y) => `${x.toFixed(1)} ${y.toFixed(1)}`;

function dot(shape, x, y, radius, colour) {
  const corners = {
    square: [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
    diamond: [[0, -1.25], [1.25, 0], [0, 1.25], [-1.25, 0]],
    triangle: [[0, -1.2], [1.15, 0.9], [-1.15, 0.9]],
  }[shape];
  const fill = paint(colour);
  if (corners) {
    return svg("polygon", { points: corners.map(([dx, dy]) => point(x + radius * dx, y + radius * dy)).join(" "), fill });
  }
  const look = shape === "ring" ? { fill: paint("paper"), stroke: fill, "stroke-width": 1.5 } : { fill };
  return svg("circle", { cx: x, cy: y, r: radius, ...look });
}

function stroke(path, colour, width, dashed) {
  const look = { fill: "none", stroke: paint(colour), "stroke-width": width, "stroke-linejoin": "round" };
  return svg("path", { d: path, ...look, "stroke-dasharray": dashed ? DASHES : undefined });
}

const DRAW = {
  Line(mark, x, y) {
    const steps = mark.y.map((value, at) => {
      if (value === null) return "";
      return `${at && mark.y[at - 1] !== null ? "L" : "M"}${point(x(mark.x[at]), y(value))}`;
    });
    return stroke(steps.join(""), mark.colour, mark.width, mark.dashed);
  },
  Band(mark, x, y) {
    const edge = (values) => values.map((value, at) => point(x(mark.x[at]), y(value)));
    return svg("polygon", { points: [...edge(mark.low), ...edge(mark.high).reverse()].join(" "), fill: paint(mark.colour) });
  },
  Dots: (mark, x, y) => mark.x.map((value, at) => dot(mark.shape, x(value), y(mark.y[at]), mark.radius, colourOf(mark, at))),
  Boxes: (mark, x, y) => mark.left.map((left, at) => {
    const [across, down] = [[x(left), x(mark.right[at])], [y(mark.bottom[at]), y(mark.top[at])]];
    const [width, height] = [across, down].map(([one, other]) => Math.abs(other - one));
    return svg("rect", { x: Math.min(...across), y: Math.min(...down), width, height, fill: paint(colourOf(mark, at)) });
  }),
  Spans: (mark, x, y) => mark.y.map((row, at) => {
    return stroke(`M${point(x(mark.low[at]), y(row))}L${point(x(mark.high[at]), y(row))}`, colourOf(mark, at), mark.width);
  }),
  Labels: (mark, x, y) => mark.texts.map((text, at) => {
    return label(text.split("\n"), x(mark.x[at]), y(mark.y[at]), { ...mark, colour: colourOf(mark, at) });
  }),
  Rule(mark, x, y) {
    const ends = mark.x === null ? x.ends.map((end) => point(end, y(mark.y))) : y.ends.map((end) => point(x(mark.x), end));
    return stroke(`M${ends.join("L")}`, mark.colour, 1, mark.dashed);
  },
};

function drawMark(mark, x, y) {
  // Each dot is see-through by itself, so that a crowd of them looks darker.
  const look = { class: mark.kind.toLowerCase(), "fill-opacity": mark.opacity, "stroke-opacity": mark.opacity };
  return svg("g", look, DRAW[mark.kind](mark, x, y));
}

/** The mark as it is shown in a key. */
function swatchOf(mark, x, y) {
  const colour = Array.isArray(mark.colour) ? "muted" : mark.colour;
  const shape = mark.kind === "Dots"
    ? dot(mark.shape, x + 8, y, 4, colour)
    : stroke(`M${point(x, y)}h16`, colour, mark.kind === "Rule" ? 1 : mark.width ?? 10, mark.dashed);
  return svg("g", { opacity: mark.opacity }, shape);
}

/** Where each of a mark's tips is, in pixels. A box's tip is at the middle of its top. */
function targetsOf(mark, x, y) {
  const place = (at) => {
    if (mark.kind === "Boxes") return [(mark.left[at] + mark.right[at]) / 2, mark.top[at], mark.bottom[at]];
    if (mark.kind === "Spans") return [(mark.low[at] + mark.high[at]) / 2, mark.y[at]];
    return [mark.x[at], mark.y[at]];
  };
  return mark.tips.flatMap((text, at) => {
    const [across, up, foot = up] = place(at);
    return text && up !== null ? [{ text, x: x(across), y: y(up), foot: y(foot) }] : [];
  });
}
