// What the privacy pages have in common.

import { h } from "../../lib/dom.js";
import { href } from "../../lib/links.js";
import { can } from "../../lib/session.js";
import { card, pageHeader, tabs } from "../../ui/layout.js";
import { forbiddenState } from "../../ui/states.js";

const PAGES = [
  { name: undefined, label: "Requests" },
  { name: "person", label: "Find a person" },
  { name: "holds", label: "Holds" },
  { name: "audit", label: "Audit log" },
];

const SCOPES = {
  customer: "A customer",
  conversation: "One call",
  tenant: "The whole tenant",
  expired_transcripts: "Calls past their retention",
  expired_audio: "Audio past its retention",
  expired_llm_logs: "LLM logs past their retention",
};

export const privacyHref = (name, query) => href(name ? ["privacy", name] : ["privacy"], query);
export const receiptHref = (id) => href(["privacy", "receipts", id]);
export const coverage = (scope) => SCOPES[scope] ?? scope;

/** The tabs stay without the `scope`, since another of them may be allowed. */
export function privacyPage({ name, scope }, body) {
  const pages = PAGES.map((page) => ({ label: page.label, href: privacyHref(page.name), current: page.name === name }));
  return [
    pageHeader("Privacy", { about: "Erase a person from every store, and be able to show that you did." }),
    tabs("Privacy", pages),
    scope && !can(scope) ? card({}, forbiddenState(scope)) : body(),
  ];
}

export function download(url, name) {
  h("a", { href: url, download: name }).click();
}
