import { h } from "../lib/dom.js";
import { can, whyNot } from "../lib/session.js";
import { icon } from "./icons.js";
import { toast } from "./toast.js";

/**
 * While an `onclick` that gives a promise runs, the button is busy and takes no more clicks. If it fails, a toast says
 * why. Without its `scope`, the button stays in reach, and explains itself instead of acting.
 *
 * @param {{kind?: "primary" | "danger" | "quiet", small?: boolean, icon?: string, scope?: string}} [options]
 *   And any attributes.
 */
export function button(label, { kind, small, icon: name, scope, onclick, ...attributes } = {}) {
  const isBarred = scope !== undefined && !can(scope);
  const element = h(
    "button.button",
    { type: "button", ...looks(kind, small), ...attributes },
    (isBarred || name) && icon(isBarred ? "lock" : name),
    label,
  );
  if (isBarred) Object.assign(element, { ariaDisabled: "true", title: whyNot(scope) });
  element.addEventListener("click", (event) => {
    if (isBarred || element.ariaBusy) event.preventDefault();
    if (isBarred) toast(whyNot(scope), { tone: "warn" });
    else if (onclick) whileBusy(element, () => onclick(event));
  });
  return element;
}

export function iconButton(name, label, options) {
  return button(null, { kind: "quiet", class: "square", icon: name, "aria-label": label, title: label, ...options });
}

export function linkButton(label, href, { kind, small, icon: name, ...attributes } = {}) {
  return h("a.button", { href, ...looks(kind, small), ...attributes }, name && icon(name), label);
}

/** Does `work`, unless the element is still busy with the last. */
export async function whileBusy(element, work) {
  if (element.ariaBusy) return;
  const result = work();
  if (!(result instanceof Promise)) return;
  element.ariaBusy = "true";
  await result.finally(() => (element.ariaBusy = null));
}

function looks(kind, small) {
  return { "data-kind": kind, "data-small": small };
}
