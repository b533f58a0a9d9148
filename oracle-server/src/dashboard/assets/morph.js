// Makes the page like a fresh copy of it, by changing only what differs, and nothing that the watcher is using.

let isWhole;

// Says whether everything could be changed.
export function update(old, fresh) {
  // Whatever appears above the element in use would otherwise push it away.
  const used = document.activeElement.closest("main *");
  const box = used?.getBoundingClientRect();
  isWhole = true;
  morph(old, fresh);
  const wasInSight = box && box.bottom > 0 && box.top < innerHeight;
  if (wasInSight && used.isConnected) scrollBy(0, used.getBoundingClientRect().top - box.top);
  return isWhole;
}

function isSelected(node) {
  const selection = getSelection();
  return !selection.isCollapsed && selection.containsNode(node, true);
}

// Selected text is held with all that belongs to it, lest old and new words mix. A log follows its end, and so would
// also move under a watcher who has scrolled back.
function isHeld(element) {
  const hasText = () => [...element.childNodes].some((child) => child.nodeType === Node.TEXT_NODE);
  if (element.matches(".dragged") || (element.matches(".log") && element.scrollTop < -4)) return true;
  return isSelected(element) && (element.matches(".tile, .notice, .log, tr") || hasText());
}

function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) old.nodeValue = fresh.nodeValue;
  else if (isHeld(old)) isWhole = false;
  else {
    morphAttributes(old, fresh);
    morphChildren(old, fresh);
  }
}

function morphAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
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
