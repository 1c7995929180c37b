// The console's own URLs. An id may hold any character, so every part is encoded here and nowhere else.

/**
 * `href(["calls", id], { turn: 3 })` is "#/calls/c%2F1?turn=3".
 *
 * @param {string[]} parts
 */
export function href(parts, query) {
  return `#/${parts.map(encodeURIComponent).join("/")}${queryString(query)}`;
}

/** "?a=1&b=2", without what is blank. */
export function queryString(query = {}) {
  const given = Object.entries(query).filter(([, value]) => ![undefined, null, false, ""].includes(value));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}

/** The present URL, taken apart. */
export function here() {
  const [path, ...query] = location.hash.slice(1).split("?");
  return { parts: path.split("/").filter(Boolean).map(decode), query: new URLSearchParams(query.join("?")) };
}

export function go(link) {
  location.hash = link;
}

/** Puts a page's state in its URL without drawing it again. With `remember`, Back returns to the state before. */
export function setQuery(query, { remember = false } = {}) {
  const link = href(here().parts, query);
  if (remember && link !== location.hash) history.pushState(history.state, "", link);
  else history.replaceState(history.state, "", link);
}

export const callHref = (id) => href(["calls", id]);
export const customerHref = (id) => href(["customers", id]);

/** To the words that a citation points at. */
export function citationHref({ conversation, turn, start, end }) {
  return href(["calls", conversation], { turn, start, end });
}

function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
