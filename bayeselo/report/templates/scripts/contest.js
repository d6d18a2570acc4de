// The panel of one contest. A link to #contest-OH opens it.

const [CHOOSER, PANEL] = ["chooser", "panel"].map((id) => document.getElementById(id));
const PANELS = new Map([...document.querySelectorAll("template[data-contest]")].map((each) => [each.dataset.contest, each]));

function showContest(code) {
  CHOOSER.value = code;
  PANEL.replaceChildren(PANELS.get(code).content.cloneNode(true));
  setUpExhibits(PANEL);
}

function goToLinkedContest() {
  if (!PANELS.has(linked("contest"))) return;
  showContest(linked("contest"));
  PANEL.querySelector("h3").focus({ preventScroll: true });
  PANEL.closest("section").scrollIntoView();
}

const contestLink = (code) => `#contest-${encodeURIComponent(code)}`;

function openContest(code) {
  if (linked("contest") === code) goToLinkedContest();
  else location.hash = contestLink(code);
}

showContest(CHOOSER.value);
goToLinkedContest();
addEventListener("hashchange", goToLinkedContest);
document.getElementById("all-contests").addEventListener("click", ({ target }) => {
  if (target.hash === location.hash) goToLinkedContest(); // the address will not change
});
CHOOSER.addEventListener("change", () => {
  showContest(CHOOSER.value);
  history.replaceState(null, "", contestLink(CHOOSER.value));
});
document.getElementById("back").addEventListener("click", () => {
  document.getElementById("map").scrollIntoView();
  document.getElementById(`tile-${CHOOSER.value}`).focus();
});
