// Tooltips, links from marks to their trials, and brushing of the parallel coordinates.

const tip = document.getElementById("tip");
// The range that is picked on each axis, by its name, in percent from the top.
const brushes = new Map();
let drag;

const marksOf = (trial) => document.querySelectorAll(`[data-trial="${trial}"]`);

function hideTip() {
  tip.hidden = true;
  for (const mark of document.querySelectorAll(".hovered")) mark.classList.remove("hovered");
}

function showTip(event) {
  hideTip();
  const mark = event.target.closest("[data-tip], [data-trial]");
  if (!mark || drag) return;
  // A trial is in many charts, but described in only one.
  const marks = mark.dataset.tip && !mark.matches("polyline") ? [mark] : [...marksOf(mark.dataset.trial)];
  const described = marks.find((each) => each.dataset.tip && (each === mark || each.matches("polyline")));
  if (!described) return;
  for (const each of marks) each.classList.add("hovered");
  tip.textContent = described.dataset.tip;
  tip.hidden = false;
  const beside = (at, size, room) => `${Math.max(4, at + size + 20 > room ? at - size - 12 : at + 12)}px`;
  tip.style.left = beside(event.clientX, tip.offsetWidth, document.documentElement.clientWidth);
  tip.style.top = beside(event.clientY, tip.offsetHeight, innerHeight);
}

function applyBrushes() {
  const chart = document.getElementById("parallel");
  if (!chart) return;
  const ranges = [...chart.querySelectorAll("[data-axis]")].map((axis) => {
    const range = brushes.get(axis.dataset.axis);
    const brush = axis.querySelector(".brush");
    brush.setAttribute("y", `${range?.[0] ?? 0}%`);
    brush.setAttribute("height", `${range ? range[1] - range[0] : 0}%`);
    return range;
  });
  const lines = [...chart.querySelectorAll("polyline")];
  const passes = (line) =>
    ranges.every((range, axis) => !range || (range[0] <= line.points[axis].y && line.points[axis].y <= range[1]));
  const left = new Set(lines.filter((line) => !passes(line)).map((line) => line.dataset.trial));
  for (const mark of document.querySelectorAll("#history [data-trial], #parameters [data-trial]")) {
    mark.classList.toggle("dimmed", left.has(mark.dataset.trial));
  }
  document.getElementById("clear").hidden = !ranges.some(Boolean);
  document.getElementById("clear").textContent = `${lines.length - left.size} of ${lines.length} picked · Clear`;
}

function heightOf(event) {
  const box = drag.axis.querySelector(".axis").getBoundingClientRect();
  return Math.min(114, Math.max(-2, (100 * (event.clientY - box.top)) / box.height));
}

document.addEventListener("pointerover", showTip);
document.addEventListener("refreshed", applyBrushes);

document.addEventListener("pointerdown", (event) => {
  const axis = event.target.closest("[data-axis]");
  if (!axis) return;
  event.preventDefault();
  drag = { axis };
  drag.from = heightOf(event);
  brushes.delete(axis.dataset.axis);
  applyBrushes();
});
document.addEventListener("pointermove", (event) => {
  if (!drag) return;
  const to = heightOf(event);
  if (Math.abs(to - drag.from) > 1) brushes.set(drag.axis.dataset.axis, [Math.min(drag.from, to), Math.max(drag.from, to)]);
  applyBrushes();
});
for (const end of ["pointerup", "pointercancel"]) document.addEventListener(end, () => (drag = null));

document.addEventListener("click", (event) => {
  if (event.target.id === "clear") {
    brushes.clear();
    applyBrushes();
  }
  const trial = event.target.closest("[data-trial]")?.dataset.trial;
  const base = event.target.closest("[data-trials]")?.dataset.trials;
  if (trial && base) location.assign(`${base}/${trial}`);
});
