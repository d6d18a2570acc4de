// Drawing from the forecast's mixture of normals under conditions, however unlikely, as conditioning.py does.
// A unit's logit is mean + root · scores. A range is [place, low, high], of the Democratic share.

const [PILOT_ROUNDS, PILOT_DRAWS, DRAWS] = [2, 1200, 14_000];

const toShare = (logit) => 1 / (1 + Math.exp(-logit));
const toLogit = (share) => Math.log(share / (1 - share));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const decoded = (text, Numbers) => new Numbers(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);

/** Over the length of the first. This and the next are several times faster if they only ever see Float64Arrays. */
function dotProduct(one, other) {
  let total = 0;
  for (let at = 0; at < one.length; at++) total += one[at] * other[at];
  return total;
}

function addScaled(target, factor, values) {
  for (let at = 0; at < values.length; at++) target[at] += factor * values[at];
}

/** From calls.py. A root is its rows, each as far as the diagonal. */
function unpack({ units, weight, mean, step, root }) {
  const [means, steps, roots] = [decoded(mean, Float32Array), decoded(step, Float32Array), decoded(root, Int16Array)];
  let read = 0;
  return weight.map((share, component) => ({
    weight: share,
    mean: Float64Array.from(means.subarray(component * units, (component + 1) * units)),
    root: Array.from({ length: units }, (_, unit) => {
      return new Float64Array(roots.subarray(read, (read += unit + 1))).map((count) => count * steps[component * units + unit]);
    }),
  }));
}

/** A place's share. `parts` are its [unit, weight] pairs. */
function shareOf(parts, logits) {
  let share = 0;
  for (const part of parts) share += part[1] * toShare(logits[part[0]]);
  return share;
}

/** A range as bounds on `direction · scores`, for a unit vector. A place with parts is linearised `around` some logits. */
function asBounds([place, low, high], parts, { mean, root }, around) {
  const [share, direction] = [shareOf(parts[place], around), new Float64Array(mean.length)];
  let centre = toLogit(share);
  for (const [unit, weight] of parts[place]) {
    const slope = (weight * toShare(around[unit]) * toShare(-around[unit])) / (share * (1 - share));
    centre += slope * (mean[unit] - around[unit]);
    addScaled(direction, slope, root[unit]);
  }
  const spread = Math.sqrt(dotProduct(direction, direction));
  const [lowest, highest] = [low, high].map((end) => (toLogit(clamp(end, 1e-9, 1 - 1e-9)) - centre) / spread);
  return { direction: direction.map((each) => each / spread), low: lowest, high: highest };
}

/** The least likely first, each split into its `overlaps` with the earlier ones and an `axis` of its own. */
function inTurn(bounds) {
  const chanceOf = ({ low, high }) => scoreBetween(low, high, 0.5).logChance;
  const turns = [];
  for (const [, { direction, low, high }] of bounds.map((each) => [chanceOf(each), each]).sort(([one], [other]) => one - other)) {
    const overlaps = Float64Array.from(turns, ({ axis }) => dotProduct(axis, direction));
    turns.forEach(({ axis }, at) => addScaled(direction, -overlaps[at], axis));
    const length = Math.sqrt(dotProduct(direction, direction));
    // One that the others settle, as two districts do their state, is left to the check of each draw.
    if (length > 1e-4) turns.push({ overlaps, length, low, high, axis: direction.map((each) => each / length) });
  }
  return turns;
}

/** Logits within the bounds, with a log importance weight (the GHK simulator). */
function drawWithin({ mean, root }, turns, uniform, { scores, along }) {
  const logits = mean.slice();
  let logWeight = 0;
  fillWithNormals(scores, uniform);
  for (const { overlaps, length, low, high, axis } of turns) {
    const earlier = dotProduct(overlaps, along);
    const { score, logChance } = scoreBetween((low - earlier) / length, (high - earlier) / length, uniform());
    addScaled(scores, score - dotProduct(axis, scores), axis);
    along[overlaps.length] = score;
    logWeight += logChance;
  }
  for (let unit = 0; unit < logits.length; unit++) logits[unit] += dotProduct(root[unit], scores);
  return { logits, logWeight };
}

/** Gives each draw a `weight`, so that they add up to one, and returns the log of what they added up to before. */
function normalise(draws) {
  const largest = draws.reduce((most, { logWeight }) => Math.max(most, logWeight), -Infinity);
  const logTotal = largest + Math.log(sum(draws.map(({ logWeight }) => Math.exp(logWeight - largest))));
  for (const draw of draws) draw.weight = Math.exp(draw.logWeight - logTotal);
  return logTotal;
}

/** Pilot rounds find where the draws land, and which components make the ranges likeliest. */
function drawFromMixture(components, parts, ranges) {
  const [uniform, units] = [uniforms(), components[0].mean.length];
  const scratch = { scores: new Float64Array(units), along: new Float64Array(ranges.length) };
  const meanOf = (items, name) => {
    const mean = new Float64Array(units);
    for (const item of items) addScaled(mean, item.weight, item[name]);
    return mean.map((logit) => clamp(logit, -12, 12));
  };
  let [mass, around] = [components.map(() => 1 / components.length), meanOf(components, "mean")];
  for (let round = 0; ; round++) {
    const draws = components.flatMap((component, at) => {
      const count = Math.ceil(round < PILOT_ROUNDS ? PILOT_DRAWS / mass.length : DRAWS * (0.9 * mass[at] + 0.1 / mass.length));
      const turns = inTurn(ranges.map((range) => asBounds(range, parts, component, around)));
      return Array.from({ length: count }, () => {
        const { logits, logWeight } = drawWithin(component, turns, uniform, scratch);
        return { logits, component: at, logWeight: logWeight + Math.log(component.weight / count), weight: 0 };
      });
    }).filter(({ logWeight }) => logWeight > -Infinity);
    if (round === PILOT_ROUNDS) return draws;
    normalise(draws);
    [mass, around] = [mass.fill(0), meanOf(draws, "logits")];
    for (const { component, weight } of draws) mass[component] += weight;
  }
}
