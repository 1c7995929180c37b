import { h } from "../lib/dom.js";
import { button } from "./button.js";
import { field, input, select } from "./form.js";

/**
 * Fields that narrow a list, and the button that shows them. They are folded away only while none is set, so no
 * filter applies unseen.
 *
 * @param {URLSearchParams} query What they begin with.
 * @param {[name: string, label: string, optionsOrAttributes?: string[][] | object][]} fields
 * @param {() => void} changed
 */
export function filterFields(query, fields, changed) {
  const control = ([name, , more]) =>
    Array.isArray(more)
      ? select(name, [["", "Any"], ...more], query.get(name))
      : input(name, { value: query.get(name), ...more });
  const controls = fields.map(control);
  const element = h(
    "div.filter-fields",
    { onchange },
    fields.map(([, label], at) => field(label, controls[at])),
  );
  const toggle = button("Filters", { icon: "filter", onclick: () => (isSet() ? clear() : show(element.hidden)) });

  const values = () => Object.fromEntries(controls.map(({ name, value }) => [name, value.trim()]));
  const isSet = () => controls.some(({ value }) => value);

  function show(isShown) {
    [element.hidden, toggle.ariaExpanded] = [!isShown, String(isShown)];
    toggle.lastChild.textContent = isSet() ? "Clear filters" : "Filters";
  }
  function onchange() {
    show(true);
    changed();
  }
  function clear() {
    for (const control of controls) control.value = "";
    onchange();
  }

  show(isSet());
  return { element, toggle, values, isSet, clear };
}
