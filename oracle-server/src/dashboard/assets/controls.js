// Links, lists and boxes that change the address, which the page then follows in place, and the forms that steer.

import { refresh } from "./live.js";

const outcome = document.getElementById("outcome");
const OUTCOME_MS = 8000;
const PATIENCE_MS = 30000;

let followed = new URLSearchParams(location.search);
let outcomeTimer;

// Shows the address in the filter at once, so that a slow answer cannot undo what is typed meanwhile.
function follow() {
  const [now, filter] = [new URLSearchParams(location.search), document.querySelector("input[name=filter]")];
  if (filter && now.get("filter") !== followed.get("filter")) filter.value = now.get("filter") ?? "";
  followed = now;
  refresh();
}

function go(url) {
  if (String(url) !== location.href) history.pushState(null, "", url);
  follow();
}

// Changes some keys of the address. An empty value removes its key.
export function choose(values, section) {
  const url = new URL(location.href);
  for (const [key, value] of Object.entries(values)) {
    if (value) url.searchParams.set(key, value);
    else url.searchParams.delete(key);
  }
  if ("filter" in values) url.searchParams.delete("page");
  url.hash = section;
  go(url);
}

// Adds one of a key's values to the address, or takes it out.
function toggle(key, value) {
  const url = new URL(location.href);
  const values = url.searchParams.getAll(key).flatMap((each) => (key === "trial" ? each.split(",") : each));
  url.searchParams.delete(key);
  for (const each of values.includes(value) ? values.filter((other) => other !== value) : [...values, value]) {
    url.searchParams.append(key, each);
  }
  go(url);
}

function tell(tone, words) {
  clearTimeout(outcomeTimer);
  outcome.className = tone;
  outcome.textContent = words;
  if (tone !== "failed") outcomeTimer = setTimeout(() => (outcome.textContent = ""), OUTCOME_MS);
}

async function steer(form, button) {
  if (form.ariaBusy || (button?.dataset.question && !confirm(button.dataset.question))) return;
  const fields = () => new URLSearchParams(new FormData(form));
  const [typed, body] = [String(fields()), new URLSearchParams(new FormData(form, button))];
  form.ariaBusy = "true";
  outcome.textContent = "";
  try {
    const url = location.origin + form.getAttribute("action");
    const response = await fetch(url, { method: "POST", body, signal: AbortSignal.timeout(PATIENCE_MS) });
    const words = await response.text();
    if (response.ok) await refresh();
    if (response.ok && String(fields()) === typed) form.reset();
    tell(response.ok ? "completed" : "failed", words);
  } catch {
    tell("failed", "The oracle has not answered, so this may or may not have been done.");
  }
  form.ariaBusy = null;
}

function submitView(form) {
  choose(Object.fromEntries(new FormData(form)), form.getAttribute("action"));
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a.in-place");
  const mark = event.target.closest("#findings [data-trial]");
  if (event.target === outcome) outcome.textContent = "";
  if (mark && event.shiftKey) toggle("trial", mark.dataset.trial);
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (!link.ariaDisabled) go(link.href);
});
document.addEventListener("change", ({ target }) => {
  if (target.matches("form.view select")) submitView(target.form);
  else if (target.matches("[type=checkbox]") && !target.form) toggle(target.name, target.value);
});
document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.matches(".view")) submitView(event.target);
  else steer(event.target, event.submitter);
});
// Once it has been used, a list or a box no longer follows its attributes.
document.addEventListener("refreshed", () => {
  for (const box of document.querySelectorAll("[type=checkbox]")) if (!box.form) box.checked = box.defaultChecked;
  for (const option of document.querySelectorAll("form.view option[selected]:not(:checked)")) option.selected = true;
});
document.addEventListener("keydown", (event) => event.key === "Escape" && (outcome.textContent = ""));
addEventListener("popstate", follow);
