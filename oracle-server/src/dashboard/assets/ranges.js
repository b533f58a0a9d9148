// Turns a drag along an axis of the parallel coordinates into conditions of the filter.

import { choose } from "./controls.js";

// In percent of an axis. Anything shorter is a click, which clears the axis.
const SHORTEST = 2;

let drag;

function heightOf(event) {
  const box = drag.grip.closest(".axes").getBoundingClientRect();
  return (100 * (event.clientY - box.top)) / box.height;
}

function stretchTo(event) {
  const to = heightOf(event);
  return [Math.min(drag.from, to), Math.max(drag.from, to)];
}

// A stop is a height with its value, lowest value first. A range that holds none takes the nearest, and one
// that takes in an end is left open there.
function conditions({ name, stops, listed }, [top, bottom]) {
  const all = JSON.parse(stops);
  const distance = ([height]) => Math.max(0, top - height, height - bottom);
  const least = Math.min(...all.map(distance));
  const picked = all.filter((stop) => distance(stop) === least);
  const condition = (sign) => (stop) => `${name}${sign}${stop[1]}`;
  if (bottom - top < SHORTEST) return [];
  if (listed === undefined) {
    const [lowest, highest] = [picked[0], picked.at(-1)];
    return [lowest !== all[0] && condition(">=")(lowest), highest !== all.at(-1) && condition("<=")(highest)];
  }
  if (picked.length === 1) return picked.map(condition("="));
  return all.filter((stop) => !picked.includes(stop)).map(condition("!="));
}

function end() {
  drag?.grip.closest("figure").classList.remove("dragged");
  drag?.grip.firstChild.removeAttribute("style");
  drag = undefined;
}

document.addEventListener("pointerdown", (event) => {
  const grip = event.target.closest(".grip");
  if (!grip || event.button !== 0) return;
  event.preventDefault();
  grip.setPointerCapture(event.pointerId);
  grip.closest("figure").classList.add("dragged");
  drag = { grip };
  drag.from = heightOf(event);
});
document.addEventListener("pointermove", (event) => {
  if (!drag) return;
  const [top, bottom] = stretchTo(event);
  const [axes, grip] = [drag.grip.closest(".axes"), drag.grip].map((each) => each.getBoundingClientRect());
  const pixels = (percent) => (percent * axes.height) / 100;
  drag.grip.firstChild.style.top = `${pixels(top) + axes.top - grip.top}px`;
  drag.grip.firstChild.style.height = `${pixels(bottom - top)}px`;
});
document.addEventListener("pointerup", (event) => {
  if (!drag) return;
  const filter = [drag.grip.dataset.rest, ...conditions(drag.grip.dataset, stretchTo(event))].filter(Boolean).join(" ");
  end();
  choose({ filter }, "parallel");
});
document.addEventListener("pointercancel", end);
