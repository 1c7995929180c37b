import { h } from "../lib/dom.js";
import { label } from "../lib/format.js";

/** @typedef {"neutral" | "accent" | "info" | "good" | "warn" | "bad" | "violet" | "pink"} Tone */

/** The statuses of calls, facts, commitments and erasures. Any other is neutral. */
const STATUSES = {
  good: ["complete", "current", "kept", "resolved"],
  info: ["queued", "processing", "open", "pending", "follow_up"],
  warn: ["partial", "disputed", "requested", "held"],
  bad: ["failed", "overdue", "escalated"],
};

/** @param {Tone} [tone] */
export function badge(text, tone = "neutral", attributes = {}) {
  return h("span.badge", { "data-tone": tone, ...attributes }, text);
}

export function statusTone(status) {
  return Object.keys(STATUSES).find((tone) => STATUSES[tone].includes(status)) ?? "neutral";
}

export function statusBadge(status) {
  return badge(label(status), statusTone(status), { class: "dotted" });
}
