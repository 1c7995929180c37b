// What a page or a part of one shows when it has nothing yet, nothing at all, or has failed. Each says what to do.

import { Problem } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { whyNot } from "../lib/session.js";
import { button } from "./button.js";
import { icon } from "./icons.js";

/** By status. */
const ADVICE = {
  0: ["No connection", "Check your network, and that callmem is running."],
  403: ["Not allowed", "Ask an administrator for a key that allows it."],
  404: ["Not found", "It may have been erased, or the link may be wrong."],
  410: ["Erased", ""],
  429: ["The server is busy", "Wait a moment and try again."],
  500: ["The server failed", "Try again. If it goes on, the server's log has the cause."],
  503: ["The server is not ready", "Try again in a moment."],
};

/** @param {{icon?: string, action?: Node, tone?: string, heading?: string}} [options] `heading` is "h1" for a whole page. */
export function emptyState(title, advice, { icon: name = "empty", action, tone = "neutral", heading = "p" } = {}) {
  return h(
    "div.state",
    h("span.state-icon", { "data-tone": tone }, icon(name)),
    h(`${heading}.state-title`, title),
    advice && h("p.muted", advice),
    action,
  );
}

export function loadingState() {
  return h("div.loading", { role: "status" }, h("span.unseen", "Loading"), h("i"), h("i"), h("i"));
}

export function errorState(error, { retry, heading } = {}) {
  const [title, advice] = ADVICE[error.status] ?? ["That did not work", ""];
  const mayPass = !(error.status >= 400 && error.status < 429);
  const action = retry && mayPass && button("Try again", { icon: "retry", onclick: retry });
  const state = emptyState(title, `${explain(error)} ${advice}`, { icon: "alert", tone: "bad", action, heading });
  return h("div", { role: "alert" }, state);
}

export function forbiddenState(scope, { heading } = {}) {
  return emptyState("Not allowed", whyNot(scope), { icon: "lock", heading });
}

/** A line that stands out from the page. */
export function notice(message, tone = "info", action) {
  const name = { info: "info", good: "check" }[tone] ?? "alert";
  return h("div.notice", { "data-tone": tone }, icon(name), h("div", message), action);
}

/** An error as a sentence. One that is the console's own fault is also logged. */
export function explain(error) {
  if (error instanceof Problem) return sentence(error.message);
  if (error.name !== "AbortError") console.error(error);
  return "Something went wrong in the console. Reload the page.";
}

/**
 * A part of a page that loads by itself, and fails by itself. Its `refresh()` loads it again, and keeps what is there
 * meanwhile. Only the latest load is shown.
 *
 * @param {() => Promise<import("../lib/dom.js").Children>} load
 * @returns {HTMLElement & {refresh: () => Promise<void>, loaded: Promise<void>}}
 */
export function region(load) {
  const element = h("div.region", loadingState());
  let latest = 0;
  element.refresh = async () => {
    const mine = ++latest;
    element.ariaBusy = "true";
    const content = await load().catch((error) => errorState(error, { retry: element.refresh }));
    if (mine !== latest) return;
    element.ariaBusy = null;
    fill(element, content);
  };
  element.loaded = element.refresh();
  return element;
}
