// The depth and filters of a search: as fields, in the URL, and as the API takes them.

import { choices, TOPICS } from "../../calls/vocabulary.js";
import { Problem } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { filterFields } from "../../ui/filters.js";
import { segmented } from "../../ui/form.js";

const HITS = 20;
const DEFAULTS = { in: "all", depth: "search" };
const PLACES = [
  ["all", "Everything"],
  ["calls", "Calls"],
  ["knowledge", "Knowledge"],
];
const DEPTHS = [
  ["search", "Quick"],
  ["deep", "Deep"],
  ["answer", "With an answer"],
];
const KINDS = [
  ["turn", "Words said"],
  ["fact", "Facts"],
  ["summary", "Summaries"],
  ["document", "Documents"],
];

export function options(query, types, changed) {
  const mode = (name, label, given) => {
    const chosen = given.find(([value]) => value === query.get(name))?.[0] ?? DEFAULTS[name];
    return segmented(name, label, given, chosen);
  };
  const fields = [
    ["customer", "Customer id"],
    ["since", "From", { type: "date" }],
    ["until", "To", { type: "date" }],
    ["metadata", "Metadata", { placeholder: "queue=billing" }],
    ["role", "Said by", choices(["customer", "agent"])],
    ["topic", "Topic", choices(TOPICS)],
    ["type", "With a record of", choices(types)],
    ["kind", "Kind of result", KINDS],
  ];
  const filters = filterFields(query, fields, changed);
  const modes = h(
    "div.row",
    { onchange: changed },
    mode("in", "Where to search", PLACES),
    mode("depth", "Depth", DEPTHS),
  );
  return [h("div.row.spread", modes, filters.toggle), filters.element];
}

export function inUrl(asked) {
  return Object.fromEntries(Object.entries(asked).filter(([name, value]) => value !== DEFAULTS[name]));
}

export function toRequest({ q, depth, customer, since, until, role, topic, type, kind, metadata, in: place }) {
  const listed = (value) => (value ? [value] : []);
  return {
    query: q,
    k: HITS,
    in: place,
    depth: depth === "search" ? "search" : "deep",
    answer: depth === "answer",
    customer: customer.trim() || undefined,
    since: since || undefined,
    until: until || undefined,
    roles: listed(role),
    topics: listed(topic),
    types: listed(type),
    kinds: listed(kind),
    metadata: pair(metadata.trim()),
  };
}

function pair(text) {
  if (!text) return {};
  const [, key, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!key) throw new Problem({ status: 400, detail: "write the metadata filter as key=value, such as queue=billing" });
  return { [key.trim()]: value.trim() };
}
