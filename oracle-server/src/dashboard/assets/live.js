// Keeps a page up to date, by fetching it again and changing only what differs. So scroll positions, focus, typed text
// and open details stay as they are. The server keeps nothing for a watcher, which asks again only after an answer.

const PAUSE_MS = 1500;
const PATIENCE_MS = 30000;
const pulse = document.getElementById("pulse");

let timer;
let request;
let shownTag;

function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  morphChildren(old, fresh);
}

// Children are matched by id, or else by position. Moving a node would lose its focus, so stale ones go first.
function morphChildren(old, fresh) {
  const wanted = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !wanted.has(child.id)) child.remove();
  const byId = new Map([...old.children].map((child) => [child.id, child]));
  let next = old.firstChild;
  const dropNext = () => {
    const stale = next;
    next = next.nextSibling;
    stale.remove();
  };
  for (const node of [...fresh.childNodes]) {
    const match = node.id ? byId.get(node.id) : next && !next.id && next.nodeName === node.nodeName ? next : null;
    while (match?.id && next && !next.id) dropNext();
    if (match && match === next) next = next.nextSibling;
    else old.insertBefore(match ?? node, next);
    if (match) morph(match, node);
  }
  while (next) dropNext();
}

async function refresh() {
  clearTimeout(timer);
  request?.abort();
  const own = (request = new AbortController());
  const start = performance.now();
  try {
    const response = await fetch(location.origin + location.pathname + location.search, {
      signal: AbortSignal.any([own.signal, AbortSignal.timeout(PATIENCE_MS)]),
    });
    const [tag, text] = [response.headers.get("etag"), await response.text()];
    if (!tag || tag !== shownTag) {
      const page = new DOMParser().parseFromString(text, "text/html");
      morph(document.querySelector("main"), page.querySelector("main"));
      document.title = page.title;
      shownTag = tag;
      document.dispatchEvent(new Event("refreshed"));
    }
    show("live", "Live");
  } catch {
    if (own.signal.aborted) return;
    show("offline", "No connection");
  }
  // A slow page is asked for less often.
  schedule(Math.max(PAUSE_MS, 3 * (performance.now() - start)));
}

function schedule(pause) {
  timer = setTimeout(() => document.hidden || refresh(), pause);
}

function show(state, words) {
  pulse.className = state;
  if (pulse.textContent !== words) pulse.textContent = words;
}

// Sorting, paging and filtering change the address, and the page follows in place.
async function go(url) {
  if (url) history.pushState(null, "", url);
  await refresh();
  document.querySelector("form")?.reset();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a.in-place");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.pathname + link.search);
});
document.addEventListener("submit", (event) => {
  event.preventDefault();
  go(`?${new URLSearchParams(new FormData(event.target))}`);
});
addEventListener("popstate", () => go());
document.addEventListener("visibilitychange", () => document.hidden || refresh());

show("live", "Live");
schedule(PAUSE_MS);
