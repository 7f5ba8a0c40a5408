// Building and updating the page. Strings only ever become text nodes.

export const $ = (selector) => document.querySelector(selector);

/** An element from `tag.class.class`, attributes or `on…` listeners, and children. */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  if (tag === "button") element.type = "button";
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(key, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

const drawnFrom = new WeakMap();

/**
 * Makes `parent` show these `[data, draw]` pairs. A child whose data is unchanged stays in place,
 * so focus, selection and half-typed text survive.
 */
export function sync(parent, items) {
  const existing = new Map([...parent.children].map((child) => [drawnFrom.get(child), child]));
  const wanted = items.map(([data, draw]) => {
    const key = JSON.stringify(data);
    const child = existing.get(key) ?? draw();
    existing.delete(key);
    drawnFrom.set(child, key);
    return child;
  });
  const focused = document.activeElement;
  const kept = new Set(wanted);
  // A copy, since the live list shrinks as children are removed.
  for (const child of Array.from(parent.children)) if (!kept.has(child)) child.remove();
  wanted.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
  if (focused?.dataset.field && focused !== document.activeElement) {
    parent.querySelector(`[data-field="${CSS.escape(focused.dataset.field)}"]`)?.focus();
  }
}

export const show = (parent, data, draw) => sync(parent, [[data, draw]]);

/** Enter, but not the one that ends a Hangul syllable or asks for a new line. */
export const isEnter = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing;

export function toast(text) {
  const note = h("div.toast", {}, text);
  // Showing it again lifts it above a dialog that opened since.
  $("#toasts").togglePopover(false);
  $("#toasts").append(note);
  $("#toasts").showPopover();
  setTimeout(() => note.remove(), 6000);
}
