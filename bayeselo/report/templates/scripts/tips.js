// The box of text that follows the pointer, or the keyboard, over a figure.

/** The first line in bold, and then the rest. */
function headed(text) {
  const [first, ...rest] = text.split("\n");
  return [html("b", {}, first), rest.join("\n")];
}

function tipFor(figure) {
  const box = figure.appendChild(html("div", { class: "tip", role: "status" }));
  const gap = 14;
  let shown = "";

  function hide() {
    shown = "";
    box.replaceChildren();
  }

  /** Beside a point of the window, and within the figure's width. */
  function show(text, clientX, clientY) {
    if (text !== shown) box.replaceChildren(...headed((shown = text)));
    const frame = figure.getBoundingClientRect();
    const [x, y] = [clientX - frame.left, clientY - frame.top];
    const left = x + gap + box.offsetWidth <= frame.width ? x + gap : x - gap - box.offsetWidth;
    const top = y - gap - box.offsetHeight;
    box.style.left = `${clamp(left, 0, frame.width - box.offsetWidth)}px`;
    box.style.top = `${top >= 0 ? top : y + gap}px`;
  }

  return { show, hide };
}

/** Follow a mouse or a finger. A finger leaves as soon as it lifts, so what it touched stays until the next touch. */
function onPointing(element, point, leave) {
  element.addEventListener("pointermove", point);
  element.addEventListener("pointerdown", point);
  element.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && leave());
  element.addEventListener("focusout", leave);
}
