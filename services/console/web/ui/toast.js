import { Problem } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { icon } from "./icons.js";

const SHOWN_MS = { good: 4000, warn: 8000, bad: 10000 };
const MOST = 3;

const region = h("div.toasts", { role: "status" });

/** It has to be in the page before its first message, or screen readers miss that. */
export function toastRegion() {
  region.replaceChildren();
  return region;
}

/** @param {{tone?: "good" | "warn" | "bad"}} [options] */
export function toast(message, { tone = "good" } = {}) {
  const element = h("div.toast", { "data-tone": tone }, icon(tone === "good" ? "check" : "alert"), h("span", message));
  region.append(element);
  if (region.children.length > MOST) region.firstChild.remove();
  setTimeout(() => element.remove(), SHOWN_MS[tone]);
}

export function toastProblem(error) {
  if (error?.name === "AbortError") return;
  const message = error instanceof Problem ? sentence(error.message) : "Something went wrong. Reload the page.";
  toast(message, { tone: "bad" });
}
