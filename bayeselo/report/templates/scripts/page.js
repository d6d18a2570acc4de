// Bringing a page to life: its exhibits, its contents bar, and printing.

/** What the address, or a link, points to, if that is of this kind: "OH" for #contest-OH. */
function linked(kind, { hash } = location) {
  const start = `#${kind}-`;
  if (!hash.startsWith(start)) return undefined;
  return new URLSearchParams(`name=${hash.slice(start.length)}`).get("name"); // it never throws on a stray %
}

function setUpExhibits(root) {
  root.querySelectorAll("figure.chart").forEach(setUpChart);
  root.querySelectorAll("figure.table").forEach(setUpTable);
  root.querySelectorAll("figure.counties").forEach(setUpCountyMap);
}

function markCurrentSection() {
  const links = [...document.querySelectorAll(".contents a:not(.brand)")];
  const current = links.findLast((link) => document.querySelector(link.hash).getBoundingClientRect().top < innerHeight / 3);
  if (current === links.find((link) => link.ariaCurrent)) return;
  for (const link of links) link.ariaCurrent = link === current ? "true" : null;
  document.querySelector(".contents div").scrollTo({ left: (current?.offsetLeft ?? 0) - innerWidth / 3 });
}

function tellFigures(name) {
  for (const figure of document.querySelectorAll("figure")) figure.dispatchEvent(new Event(name));
}

setUpExhibits(document);
addEventListener("scroll", markCurrentSection, { passive: true });
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
  tellFigures("printing");
});
addEventListener("afterprint", () => tellFigures("printed"));
