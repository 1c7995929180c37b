// The one way in which elements are made. A string is only ever a text node, so no text can become markup.

/** @typedef {Node | string | number | false | null | undefined | Children[]} Children */

/**
 * `h("a.button", { href, onclick }, "Open")`. The attributes may be left out.
 *
 * An attribute that is null, undefined or false is not set, so pass ARIA's "false" as a string. `on…` adds a listener.
 * `style` is an object of properties, as the content security policy forbids the attribute.
 *
 * @param {string} selector A tag, and any classes after dots.
 * @returns {HTMLElement}
 */
export function h(selector, ...rest) {
  return build((tag) => document.createElement(tag), selector, rest);
}

/** The same for SVG. */
export function svg(selector, ...rest) {
  return build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, rest);
}

/** Replaces what an element holds. */
export function fill(element, ...children) {
  element.replaceChildren();
  append(element, children);
  return element;
}

export function append(element, ...children) {
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
}

let ids = 0;

/** For tying a label or a description to its control. */
export function uniqueId() {
  return `id-${++ids}`;
}

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) set(element, name, value);
  if (classes.length > 0) element.classList.add(...classes);
  append(element, rest);
  return element;
}

function set(element, name, value) {
  if (value === null || value === undefined || value === false) return;
  if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  else if (name === "style") for (const property of Object.entries(value)) element.style.setProperty(...property);
  else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
}
