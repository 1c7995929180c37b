import { fill, h, uniqueId } from "../lib/dom.js";
import { button, whileBusy } from "./button.js";
import { icon } from "./icons.js";
import { explain, notice } from "./states.js";

/**
 * `submit` is given the values by name. If it fails, the form says why and keeps what was typed.
 *
 * @param {{submit: (values: Record<string, string>) => unknown}} options And any attributes.
 */
export function form({ submit, ...attributes }, ...children) {
  const failure = h("div.failure", { role: "alert" });
  const element = h("form", attributes, failure, children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    whileBusy(element.querySelector("[type=submit]") ?? element, async () => {
      fill(failure);
      try {
        await submit(values(element));
      } catch (error) {
        fill(failure, notice(explain(error), "bad"));
      }
    });
  });
  return element;
}

export function values(element) {
  return Object.fromEntries(new FormData(element));
}

export function field(label, control, hint) {
  const hintId = hint && uniqueId();
  control.id ||= uniqueId();
  if (hint) control.setAttribute("aria-describedby", hintId);
  return h("div.field", h("label", { for: control.id }, label), control, hint && h("p.hint", { id: hintId }, hint));
}

export function input(name, attributes) {
  return h("input.input", { name, type: "text", autocomplete: "off", spellcheck: "false", ...attributes });
}

/** @param {[value: string, label: string][]} options */
export function select(name, options, chosen, attributes) {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  return h("select.input", { name, ...attributes }, options.map(option));
}

export function checkbox(name, label, attributes) {
  return h("label.checkbox", h("input", { type: "checkbox", name, ...attributes }), label);
}

/** One of a few, side by side. @param {[value: string, label: string][]} options */
export function segmented(name, label, options, chosen) {
  const option = ([value, text]) =>
    h("label", h("input", { type: "radio", name, value, checked: value === chosen }), text);
  return h("div.segmented", { role: "radiogroup", "aria-label": label }, options.map(option));
}

/** The one large field of a page that searches, with its button. */
export function searchBox(name, placeholder, value, action) {
  const box = input(name, { type: "search", placeholder, value, "aria-label": placeholder });
  return h("div.search-box", icon("search"), box, button(action, { type: "submit", kind: "primary" }));
}
