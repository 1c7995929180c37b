// Draws the page that the URL's hash names, and moves the focus, title and scroll as a page load would.

import { h } from "../lib/dom.js";
import { href, here } from "../lib/links.js";
import { can } from "../lib/session.js";
import { linkButton } from "../ui/button.js";
import { emptyState, errorState, forbiddenState, loadingState } from "../ui/states.js";
import { HOME, ROUTES } from "./routes.js";

/** A page that comes sooner than this replaces the last with nothing in between. */
const PATIENCE_MS = 200;

/** @returns {() => void} Stops it. */
export function startRouter(outlet, markSection) {
  const scrolls = new Map();
  let entry;
  let leaving = new AbortController();
  let isFirst = true;

  async function draw({ inPlace }) {
    leaving.abort();
    leaving = new AbortController();
    const { signal } = leaving;
    const { parts, query } = here();
    const whenShown = [];
    const reload = () => (signal.aborted ? Promise.resolve() : draw({ inPlace: true }));
    markSection(parts[0]);

    const slow = setTimeout(() => inPlace || signal.aborted || outlet.replaceChildren(loadingState()), PATIENCE_MS);
    const page = await load(parts, { query, signal, reload, onShown: (work) => whenShown.push(work) });
    clearTimeout(slow);
    if (signal.aborted) return;

    const top = inPlace ? scrollY : (scrolls.get(entry) ?? 0);
    outlet.replaceChildren(h("div.page", page));
    const heading = outlet.querySelector("h1");
    document.title = `${heading.textContent} · callmem`;
    scrollTo(0, top);
    heading.tabIndex = -1;
    if (inPlace ? document.activeElement === document.body : !isFirst) heading.focus({ preventScroll: true });
    isFirst = false;
    if (!inPlace) for (const work of whenShown) work();

    // Until its regions have loaded, the page may be too short to scroll that far.
    const regions = Array.from(outlet.querySelectorAll(".region"), (region) => region.loaded);
    if (regions.length === 0) return;
    const reached = scrollY;
    await Promise.all(regions);
    if (!signal.aborted && reached < top && scrollY === reached) scrollTo(0, top);
  }

  function navigated() {
    if (here().parts.length === 0) history.replaceState(null, "", href([HOME]));
    scrolls.set(entry, scrollY);
    entry = history.state?.entry ?? Math.random();
    history.replaceState({ entry }, "");
    draw({ inPlace: false });
  }

  history.scrollRestoration = "manual";
  addEventListener("hashchange", navigated);
  navigated();
  return () => {
    removeEventListener("hashchange", navigated);
    leaving.abort();
  };
}

async function load(parts, view) {
  const home = linkButton("Go to the calls", href([HOME]));
  const route = ROUTES.find(({ path }) => match(path, parts));
  if (!route) return emptyState("There is no such page", "Check the link.", { action: home, heading: "h1" });
  if (route.scope && !can(route.scope)) return forbiddenState(route.scope, { heading: "h1" });
  try {
    const page = await route.load();
    return await page.default({ ...view, params: match(route.path, parts) });
  } catch (error) {
    return errorState(error, { retry: view.reload, heading: "h1" });
  }
}

/** The values of the path's `:name` parts, or null if it does not fit. */
function match(path, parts) {
  const pattern = path.split("/");
  if (pattern.length !== parts.length) return null;
  const params = {};
  for (const [index, wanted] of pattern.entries()) {
    if (wanted.startsWith(":")) params[wanted.slice(1)] = parts[index];
    else if (wanted !== parts[index]) return null;
  }
  return params;
}
