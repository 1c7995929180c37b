// An erasure's figures, store by store.

import { h } from "../../lib/dom.js";
import { count, label, number } from "../../lib/format.js";
import { badge } from "../../ui/badge.js";
import { table } from "../../ui/table.js";

const HOLDS = {
  audio: "Kept recordings",
  briefs: "Prose written about the customer",
  customers: "Ids, merges and reasons for holds",
  dead_letters: "Messages that could not be handled",
  details: "Times, metadata and origins",
  documents: "Knowledge documents",
  facts: "Facts, commitments and corrections",
  index: "Search entries and vectors",
  keys: "The keys that the text is sealed under",
  lineage: "Which training sets the calls were in",
  links: "Hashed numbers, names and references",
  llm_logs: "What LLMs were asked, and answered",
  packs: "The tenant's trained models",
  records: "What models and reviewers found in the calls",
  reference_calls: "Copies of the calls in reference sets",
  spend: "Daily totals of LLM spend",
  staging: "Raw input, before masking",
  summaries: "Summaries and counts",
  tasks: "The tenant's own record types",
  turns: "Masked transcripts",
  webhooks: "Events, deliveries and reminders",
  work: "Work that was waiting",
};

const NAMING = [
  { name: "Store", cell: ({ store }) => h("strong.nowrap", store === "llm_logs" ? "LLM logs" : label(store)) },
  { name: "Holds", cell: ({ store }) => HOLDS[store] && h("span.muted", HOLDS[store]) },
];

export function previewTable({ stores }) {
  const columns = [...NAMING, { name: "Items", numeric: true, cell: ({ removed }) => number(removed) }];
  return compact(
    table(
      "What would be erased",
      columns,
      stores.filter(({ removed }) => removed > 0),
    ),
  );
}

export function progressTable({ stores }) {
  const columns = [
    ...NAMING,
    { name: "Removed", numeric: true, cell: ({ removed }) => number(removed) },
    { name: "Read back", cell: ({ remaining }) => readBack(remaining) },
  ];
  return compact(table("Store by store", columns, stores));
}

/** "1 customer id and 3 conversations". */
export function extent({ customers, conversations }) {
  const calls = count(conversations, "conversation");
  return customers > 0 ? `${count(customers, "customer id")} and ${calls}` : calls;
}

function readBack(remaining) {
  if (remaining === null) return badge("Waiting", "info");
  return remaining === 0 ? badge("Empty", "good") : badge(`${number(remaining)} left`, "warn");
}

function compact(element) {
  element.classList.add("stores");
  return element;
}
