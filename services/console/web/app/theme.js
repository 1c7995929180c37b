import { h } from "../lib/dom.js";
import { icon } from "../ui/icons.js";

const THEMES = { system: "Follow the system's theme", light: "Light theme", dark: "Dark theme" };

/** Chooses light, dark or the system's, and remembers it in this browser. */
export function themeSwitch() {
  const chosen = document.documentElement.dataset.theme ?? "system";
  const option = ([value, label]) =>
    h(
      "label",
      { title: label },
      h("input", { type: "radio", name: "theme", value, checked: value === chosen, "aria-label": label }),
      icon(value),
    );
  return h(
    "div.segmented.theme-switch",
    { role: "radiogroup", "aria-label": "Theme", onchange: (event) => choose(event.target.value) },
    Object.entries(THEMES).map(option),
  );
}

function choose(theme) {
  document.documentElement.dataset.theme = theme;
  try {
    localStorage.setItem("theme", theme);
  } catch {
    // Storage is switched off: the choice lasts as long as the page.
  }
}
