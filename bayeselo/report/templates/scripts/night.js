// The count in one state. A link to #contest-OH opens it.

const [CHOOSER, PANEL] = ["chooser", "panel"].map((id) => document.getElementById(id));

function showState() {
  PANEL.replaceChildren(document.querySelector(`template[data-contest="${CHOOSER.value}"]`).content.cloneNode(true));
  setUpExhibits(PANEL);
}

function followLink() {
  const option = [...CHOOSER.options].find(({ value }) => value === linked("contest"));
  if (!option) return;
  option.selected = true;
  showState();
  PANEL.querySelector("h3").focus({ preventScroll: true });
  PANEL.closest("section").scrollIntoView();
}

showState();
followLink();
addEventListener("hashchange", followLink);
addEventListener("click", ({ target }) => target.hash === location.hash && followLink()); // the address will not change
CHOOSER.addEventListener("change", () => {
  showState();
  history.replaceState(null, "", `#contest-${CHOOSER.value}`);
});
