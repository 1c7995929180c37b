// The calls, newest first, under filters that are kept in the URL.

import { topicBadges } from "../../calls/badges.js";
import { customerLink } from "../../calls/links.js";
import { isSettled } from "../../calls/progress.js";
import { choices, TOPICS } from "../../calls/vocabulary.js";
import { api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { callTime } from "../../lib/format.js";
import { callHref, setQuery } from "../../lib/links.js";
import { badge, statusBadge } from "../../ui/badge.js";
import { button } from "../../ui/button.js";
import { filterFields } from "../../ui/filters.js";
import { icon } from "../../ui/icons.js";
import { card } from "../../ui/layout.js";
import { emptyState, region } from "../../ui/states.js";
import { pagedTable } from "../../ui/table.js";

const PAGE = 50;
/** While a call on the first page is unfinished. */
const POLL_MS = 3000;

const COLUMNS = [
  { name: "Call", cell: title },
  { name: "Customer", cell: customerLink },
  {
    name: "Began",
    cell: (call) => h("time.nowrap", { class: !call.started_at && "muted" }, callTime(call.started_at)),
  },
  { name: "About", cell: (call) => topicBadges(call.topics, call.complaint && badge("Complaint", "bad")) },
  { name: "Outcome", cell: outcome },
];

/** @returns {HTMLElement & {refresh: () => Promise<void>}} */
export function callList({ query, signal }) {
  const filters = filterFields(
    query,
    [
      ["customer", "Customer id"],
      ["since", "From", { type: "date" }],
      ["until", "To", { type: "date" }],
      ["metadata", "Metadata", { placeholder: "queue=billing" }],
      ["topic", "Topic", choices(TOPICS)],
      ["outcome", "Outcome", choices(["resolved", "follow_up", "escalated"])],
      [
        "complaint",
        "Complaint",
        [
          ["true", "With one"],
          ["false", "Without"],
        ],
      ],
      ["status", "Status", choices(["complete", "partial", "failed", "queued", "processing", "open"])],
    ],
    changed,
  );
  const rows = region(load);
  let timer;

  function changed() {
    setQuery(filters.values());
    rows.refresh();
  }
  async function page(cursor) {
    const asked = { ...filters.values(), cursor, limit: PAGE };
    const { conversations, cursor: next } = await api.get("/v1/conversations", { query: asked, signal });
    clearTimeout(timer);
    if (!cursor && !conversations.every((call) => call.live || isSettled(call))) timer = setTimeout(poll, POLL_MS);
    return { rows: conversations, cursor: next };
  }
  /** Never from under the keyboard. */
  function poll() {
    if (!signal.aborted && !rows.contains(document.activeElement)) rows.refresh();
  }
  function load() {
    const empty = filters.isSet()
      ? emptyState("No call fits these filters", "Try fewer of them.", {
          icon: "filter",
          action: button("Clear the filters", { onclick: filters.clear }),
        })
      : emptyState("No calls yet", ["Drop a file above, or send some with ", h("code", "callmem ingest"), "."], {
          icon: "calls",
        });
    return pagedTable("Calls", COLUMNS, page, empty);
  }

  const element = card(
    { title: "Newest first", class: "call-list", flush: true, actions: filters.toggle },
    filters.element,
    rows,
  );
  return Object.assign(element, { refresh: rows.refresh });
}

function title({ id, reason, error, audio }) {
  return [
    h("a.row-link", { href: callHref(id) }, h("bdi", id)),
    audio && h("span.has-audio", { role: "img", "aria-label": "With audio", title: "With audio" }, icon("calls")),
    h("p.muted.small.reason", h("bdi", error ?? reason)),
  ];
}

/** A call that is not complete shows that instead. */
function outcome({ live, status, outcome }) {
  if (live) return badge("Live", "info", { class: "dotted" });
  return status === "complete" ? outcome && statusBadge(outcome) : statusBadge(status);
}
