// Requests for erasure with their deadlines, and the erasures that are done.

import { api, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, daysUntil, moment } from "../lib/format.js";
import { citationHref, customerHref } from "../lib/links.js";
import { badge, statusBadge } from "../ui/badge.js";
import { button, linkButton } from "../ui/button.js";
import { ask } from "../ui/dialog.js";
import { segmented } from "../ui/form.js";
import { card } from "../ui/layout.js";
import { emptyState, region } from "../ui/states.js";
import { pagedTable, table } from "../ui/table.js";
import { previewErasure } from "./privacy/actions.js";
import { coverage, privacyHref, privacyPage, receiptHref } from "./privacy/section.js";

/** Their deadlines are running. */
const OPEN = ["requested", "held", "pending"];
const CLOSED = [
  ["complete", "Erased"],
  ["declined", "Declined"],
];
const SOON_DAYS = 7;
const PAGE_SIZE = 25;

export default function requestsPage(view) {
  const about = "A caller's request erases nothing until a person approves it.";
  return privacyPage({ scope: "erase" }, () => [
    card(
      { title: "Open requests", about, flush: true },
      region(() => openRequests(view)),
    ),
    receipts(view),
  ]);
}

async function openRequests({ signal, reload }) {
  const pages = await Promise.all(OPEN.map((status) => all(status, signal)));
  const requests = pages.flat().sort((a, b) => new Date(a.requested_at) - new Date(b.requested_at));
  if (requests.length === 0) {
    const advice =
      "A request appears here when a caller asks to be erased. For one that came another way, find the person.";
    const action = linkButton("Find a person", privacyHref("person"), { icon: "search" });
    return emptyState("No open requests", advice, { icon: "check", tone: "good", action });
  }
  const columns = [
    { name: "Who", cell: who },
    { name: "Status", cell: ({ status }) => statusBadge(status) },
    { name: "Deadline", cell: deadline },
    { name: "Actions", unlabelled: true, cell: (request) => actions(request, reload) },
  ];
  return table("Open requests, the most urgent first", columns, requests);
}

/** The most urgent are the oldest, which come last. */
async function all(status, signal) {
  const erasures = [];
  let cursor;
  do {
    const page = await api.get("/v1/erasures", { query: { status, cursor }, signal });
    erasures.push(...page.erasures);
    cursor = page.cursor;
  } while (cursor);
  return erasures;
}

function who({ customer, scope, said }) {
  return [
    customer ? h("a.subject", { href: customerHref(customer) }, customer) : h("strong", coverage(scope)),
    said.map((quote) => h("p.small", h("a.spoken", { href: citationHref(quote) }, h("q", quote.text)))),
  ];
}

function deadline({ due_at }) {
  if (!due_at) return h("span.muted", "None");
  const left = daysUntil(due_at);
  const text =
    left < 0 ? `${count(-left, "day")} overdue` : left === 0 ? "Less than a day" : `${count(left, "day")} left`;
  const tone = left < 0 ? "bad" : left <= SOON_DAYS ? "warn" : "neutral";
  return [badge(text, tone), h("p.muted.small.nowrap", moment(due_at))];
}

function actions({ id, status, customer }, reload) {
  async function decline() {
    const action = status === "held" ? "Withdraw" : "Decline";
    const submit = () => api.post(path`/v1/erasures/${id}/decline`);
    const effect = h(
      "p",
      "Nothing is erased, and the request is closed. The customer can still be erased by their id.",
    );
    if (await ask({ title: `${action} this request?`, action, submit }, effect)) await reload();
  }
  const preview = () => previewErasure({ customer }, id);
  return h(
    "div.row.row-actions",
    status !== "pending" && button(status === "held" ? "Withdraw" : "Decline", { small: true, onclick: decline }),
    status === "requested" && customer
      ? button("Preview and approve", { small: true, kind: "primary", onclick: preview })
      : linkButton(status === "pending" ? "See the progress" : "Details", receiptHref(id), { small: true }),
  );
}

function receipts({ signal }) {
  let status = "complete";
  async function load(cursor) {
    const page = await api.get("/v1/erasures", { query: { status, cursor, limit: PAGE_SIZE }, signal });
    return { rows: page.erasures, cursor: page.cursor };
  }
  const columns = [
    { name: "Receipt", cell: ({ id }) => h("a.row-link.mono", { href: receiptHref(id) }, id.slice(0, 12)) },
    { name: "Covers", cell: ({ scope }) => coverage(scope) },
    { name: "Status", cell: ({ status }) => statusBadge(status) },
    { name: "Requested", cell: ({ requested_at }) => h("time", moment(requested_at)) },
  ];
  const none = emptyState("None yet", "Each request that is closed leaves a signed receipt here.", {
    icon: "document",
  });
  const list = region(() => pagedTable("Receipts, the newest first", columns, load, none));
  const actions = segmented("status", "Which receipts", CLOSED, status);
  actions.addEventListener("change", ({ target }) => {
    status = target.value;
    list.refresh();
  });
  return card({ title: "Receipts", about: "A receipt names nobody, so it can be kept.", actions, flush: true }, list);
}
