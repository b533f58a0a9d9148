// Tooltips, and links from marks to their trials. A report has this script alone.

const tip = document.getElementById("tip");

function hideTip() {
  tip.hidden = true;
  for (const mark of document.querySelectorAll(".hovered")) mark.classList.remove("hovered");
}

function showTip(event) {
  hideTip();
  const mark = event.target.closest("[data-tip], [data-trial]");
  if (!mark) return;
  // A trial is in many charts, and some of them leave it to another to describe it.
  const study = mark.closest("[data-trials]");
  const marks = [...(study?.querySelectorAll(`[data-trial="${mark.dataset.trial}"]`) ?? []), mark];
  const described = marks.findLast((each) => each.dataset.tip);
  if (!described) return;
  for (const each of marks) each.classList.add("hovered");
  tip.textContent = described.dataset.tip;
  tip.hidden = false;
  const beside = (at, size, room) => `${Math.max(4, at + size + 20 > room ? at - size - 12 : at + 12)}px`;
  tip.style.left = beside(event.clientX, tip.offsetWidth, document.documentElement.clientWidth);
  tip.style.top = beside(event.clientY, tip.offsetHeight, innerHeight);
}

document.addEventListener("pointerover", showTip);
document.addEventListener("click", (event) => {
  const trial = event.target.closest("[data-trial]")?.dataset.trial;
  const base = event.target.closest("[data-trials]")?.dataset.trials;
  if (trial && base && !event.shiftKey) location.assign(base + trial);
});
