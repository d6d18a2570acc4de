// The standard normal distribution, far into its tails.

const logDensity = (x) => -0.5 * (x * x + Math.log(2 * Math.PI));

/** Numbers between 0 and 1, the same ones each time, so that a shared link gives the same answer. */
function uniforms() {
  const state = Uint32Array.of(2463534242); // of Marsaglia's xorshift generator
  return () => {
    state[0] ^= state[0] << 13;
    state[0] ^= state[0] >>> 17;
    state[0] ^= state[0] << 5;
    return state[0] / 2 ** 32;
  };
}

/** By Marsaglia's polar method. */
function fillWithNormals(scores, uniform) {
  for (let at = 0; at < scores.length; ) {
    const x = 2 * uniform() - 1;
    const y = 2 * uniform() - 1;
    const square = x * x + y * y;
    if (square >= 1) continue;
    const stretch = Math.sqrt((-2 * Math.log(square)) / square);
    scores[at++] = stretch * x;
    if (at < scores.length) scores[at++] = stretch * y;
  }
}

/** log P(Z > x), by Abramowitz and Stegun's 26.2.17 near the middle, and their continued fraction 26.2.14 beyond. */
function logTail(x) {
  if (x < 0) return Math.log1p(-Math.exp(logTail(-x)));
  if (x < 3) {
    const t = 1 / (1 + 0.2316419 * x);
    return logDensity(x) + Math.log(t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429)))));
  }
  let fraction = x;
  for (let depth = 12; depth > 0; depth--) fraction = x + depth / fraction;
  return logDensity(x) - Math.log(fraction);
}

/** The inverse of logTail, by Newton's method. */
function scoreAt(logChance) {
  if (logChance > -Math.LN2) return -scoreAt(Math.log(-Math.expm1(logChance)));
  let x = Math.sqrt(-2 * logChance);
  for (let step = 0; step < 4; step++) {
    const found = logTail(x);
    x += (found - logChance) * Math.exp(found - logDensity(x));
  }
  return x;
}

/** The score at a fraction of the way through the chance between two ends, and the log of that chance. */
function scoreBetween(low, high, fraction) {
  if (low < -high) { // the upper tail is the accurate one
    const { score, logChance } = scoreBetween(-high, -low, 1 - fraction);
    return { score: -score, logChance };
  }
  const beyondLow = logTail(low);
  const inside = Math.max(-Math.expm1(logTail(high) - beyondLow), 1e-300);
  return { score: scoreAt(beyondLow + Math.log1p(-inside * fraction)), logChance: beyondLow + Math.log(inside) };
}
