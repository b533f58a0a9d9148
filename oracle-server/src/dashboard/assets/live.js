// Keeps a page up to date, by fetching it again. The server keeps nothing for a watcher, which asks again only after
// an answer.

import { update } from "./morph.js";

const PAUSE_MS = 1500;
const LONGEST_PAUSE_MS = 4000;
// A late answer is still waited for, since it is the first sign that the oracle is back.
const LATE_MS = 3000;
const PATIENCE_MS = 15000;
const pulse = document.getElementById("pulse");

let timer;
let request;
let shownTag;
// The latest answer, while a part of it has yet to be shown.
let held;

export async function refresh() {
  clearTimeout(timer);
  request?.abort();
  const own = (request = new AbortController());
  const start = performance.now();
  const late = setTimeout(() => show("offline", "No answer"), LATE_MS);
  let pause = PAUSE_MS;
  try {
    const response = await fetch(location.origin + location.pathname + location.search, {
      signal: AbortSignal.any([own.signal, AbortSignal.timeout(PATIENCE_MS)]),
    });
    // Asking again would open the browser's dialog over and over.
    if (response.status === 401) return askToSignIn();
    if (response.ok || response.status === 404) apply(response.headers.get("etag"), await response.text());
    else show("offline", `The oracle answers ${response.status}`);
    if (hasEnded()) return;
    // A slow page is asked for less often.
    pause = Math.min(LONGEST_PAUSE_MS, Math.max(PAUSE_MS, 3 * (performance.now() - start)));
  } catch (error) {
    if (own.signal.aborted) return;
    if (error.name !== "TimeoutError") lose();
  } finally {
    clearTimeout(late);
  }
  schedule(pause);
}

function apply(tag, text) {
  if (!tag || tag !== shownTag || held) {
    const page = new DOMParser().parseFromString(text, "text/html");
    held = update(document.querySelector("main"), page.querySelector("main")) ? undefined : text;
    document.title = page.title;
    shownTag = tag;
  }
  document.dispatchEvent(new Event("refreshed"));
  if (held) show("paused", "Partly held");
  else if (hasEnded()) show("gone", "Ended");
  else show("live", "Live");
}

function hasEnded() {
  return document.querySelector("#ending.last") !== null;
}

function lose() {
  if (hasEnded()) return;
  show("offline", "No connection");
  document.getElementById("ending")?.removeAttribute("hidden");
  shownTag = undefined;
}

function askToSignIn() {
  const link = Object.assign(document.createElement("button"), { textContent: "Sign in" });
  link.addEventListener("click", () => location.reload());
  show("offline", "");
  pulse.replaceChildren(link);
}

function schedule(pause) {
  timer = setTimeout(() => document.hidden || refresh(), pause);
}

function show(state, words) {
  pulse.className = state;
  if (pulse.textContent !== words) pulse.textContent = words;
}

document.addEventListener("visibilitychange", () => document.hidden || hasEnded() || refresh());
// After the end, no other answer will bring what was held back.
for (const letGo of ["selectionchange", "scrollend"]) {
  document.addEventListener(letGo, () => held && hasEnded() && apply(shownTag, held), true);
}

show("live", "Live");
schedule(PAUSE_MS);
