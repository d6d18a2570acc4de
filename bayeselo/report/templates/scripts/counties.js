// The map of county_map.py: its layers, zoom, hovering and search. A link to #county-FIPS shows a county.

const MOST_MATCHES = 8;
const searchable = (text) => text.normalize("NFD").replace(/[^\p{L}\p{N} ]/gu, "").toLowerCase();

/** Counties that have a word starting with each word typed. Those whose name starts with it all come first. */
function countySearch(map) {
  const texts = map.names.map((name, at) => {
    return searchable(` ${name} ${map.stateNames[map.states[at]]} ${map.states[at]} ${map.fips[at]}`);
  });
  return (typed) => {
    const words = searchable(typed).split(" ").filter(Boolean).map((word) => ` ${word}`);
    const found = [...texts.keys()].filter((at) => words.every((word) => texts[at].includes(word)));
    const rank = (at) => (texts[at].startsWith(`${words.join("")} `) ? 0 : texts[at].startsWith(words[0]) ? 1 : 2);
    return found.sort((one, other) => rank(one) - rank(other)).slice(0, MOST_MATCHES);
  };
}

function countyShapes(map) {
  const outline = (path, attributes) => svg("path", { d: path, "vector-effect": "non-scaling-stroke", ...attributes });
  const states = Object.entries(map.statePaths);
  const counties = map.paths.map((path, at) => outline(path, { "data-county": at }));
  // A short path is a small county, which may lie within another.
  const smallLast = counties.toSorted((one, other) => other.getAttribute("d").length - one.getAttribute("d").length);
  const [hovered, chosen] = [1.5, 2.5].map((width) => outline("", { stroke: paint("black"), "stroke-width": width }));
  const drawing = svg("svg", { "stroke-linejoin": "round", "fill-rule": "evenodd" }, [
    svg("g", { fill: paint("grid") }, states.map(([state, path]) => outline(path, { "data-state": state }))),
    svg("g", { stroke: paint("paper"), "stroke-width": 0.25 }, smallLast),
    svg("g", { fill: "none", "pointer-events": "none" }, [
      ...states.map(([, path]) => outline(path, { stroke: paint("paper"), "stroke-width": 1.2 })),
      hovered,
      chosen,
    ]),
  ]);
  return { drawing, counties, hovered, chosen };
}

/** A view of some shapes with a little room around them, never much taller than it is wide. */
function viewOf(shapes) {
  const boxes = shapes.map((shape) => shape.getBBox()).filter((box) => box.width);
  if (!boxes.length) return "0 0 100 1";
  const [left, top] = ["x", "y"].map((side) => Math.min(...boxes.map((box) => box[side])));
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - left;
  const height = Math.max(...boxes.map((box) => box.y + box.height)) - top;
  const [wide, tall] = [1.04 * Math.max(width, 1.6 * height), 1.04 * height];
  return [left - (wide - width) / 2, top - (tall - height) / 2, wide, tall].map(Math.round).join(" ");
}

function setUpCountyMap(figure) {
  const [map, tip] = [dataIn(figure), tipFor(figure)];
  const [plot, input, matches, zoom, found] = [".plot", "[type=search]", ".matches", "select", ".found"].map((part) => {
    return figure.querySelector(part);
  });
  const { drawing, counties, hovered, chosen } = countyShapes(map);
  const search = countySearch(map);
  const nameOf = (at) => `${map.names[at]}, ${map.stateNames[map.states[at]]}`;
  const countiesOf = (state) => [...map.fips.keys()].filter((at) => map.states[at] === state);
  let layer;

  function colourBy(index) {
    layer = map.layers[index];
    counties.forEach((shape, at) => shape.setAttribute("fill", paint(layer.colours[at])));
    figure.querySelectorAll(".key").forEach((key, at) => (key.hidden = at !== index));
    figure.querySelector("h3").textContent = layer.title;
  }

  function zoomTo(state) {
    zoom.value = state;
    const grounds = [...drawing.querySelectorAll("[data-state]")].filter((shape) => !state || shape.dataset.state === state);
    drawing.setAttribute("viewBox", viewOf([...grounds, ...counties.filter((_, at) => !state || map.states[at] === state)]));
  }

  /** Where a state's ground shows, the counties that could not be drawn on it. */
  function undrawnIn(state) {
    const lines = countiesOf(state).filter((at) => !map.paths[at]).map((at) => `${map.names[at]}: ${map.details[at].split("\n")[0]}`);
    return [map.stateNames[state], ...(countiesOf(state).length ? lines : ["No county results"])].join("\n");
  }

  function hover(event) {
    const { county, state } = event?.target.dataset ?? {};
    hovered.setAttribute("d", map.paths[county] ?? "");
    if (county) tip.show(`${nameOf(county)}\n${map.details[county]}`, event.clientX, event.clientY);
    else if (state) tip.show(undrawnIn(state), event.clientX, event.clientY);
    else tip.hide();
  }

  function showLinked() {
    const at = map.fips.indexOf(linked("county"));
    if (at < 0) return;
    matches.hidden = true;
    found.replaceChildren(...headed(`${nameOf(at)}\n${map.details[at]}`));
    chosen.setAttribute("d", map.paths[at]);
    zoomTo(map.states[at]);
    hover();
    figure.scrollIntoView();
  }

  function suggest() {
    const links = search(input.value).map((at) => html("a", { href: `#county-${map.fips[at]}` }, nameOf(at)));
    const items = links.length ? links : [html("span", {}, "No county matches that.")];
    matches.replaceChildren(...items.map((item) => html("li", {}, item)));
    matches.hidden = !input.value.trim();
  }

  plot.append(drawing);
  for (const [state, name] of Object.entries(map.stateNames)) zoom.append(html("option", { value: state }, name));
  zoom.parentNode.hidden = zoom.length <= 2;
  colourBy(0);
  zoomTo("");
  showLinked();

  addEventListener("hashchange", showLinked);
  onPointing(plot, hover, () => hover());
  plot.addEventListener("click", ({ target }) => target.dataset.county && (location.hash = `county-${map.fips[target.dataset.county]}`));
  zoom.addEventListener("change", () => zoomTo(zoom.value));
  figure.querySelector(".choice").addEventListener("change", ({ target }) => colourBy(+target.value));
  input.addEventListener("input", suggest);
  matches.addEventListener("click", showLinked); // the address may name this county already
  input.closest(".search").addEventListener("keydown", (event) => {
    const stops = [input, ...matches.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    }
    if (event.key === "Enter" && event.target === input && !matches.hidden) stops[1]?.click();
    if (event.key === "Escape") matches.hidden = true;
  });
  offerPicture(figure, (width) => {
    const height = (width * drawing.viewBox.baseVal.height) / drawing.viewBox.baseVal.width;
    return withKey(filled(drawing.cloneNode(true), { width, height }, []), width, height, layer.steps);
  });
}
