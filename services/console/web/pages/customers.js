// Find a customer.

import { findCustomers, SOUGHT_BY } from "../calls/find-customers.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { callTime, number } from "../lib/format.js";
import { callHref, customerHref, href, setQuery } from "../lib/links.js";
import { session } from "../lib/session.js";
import { linkButton } from "../ui/button.js";
import { form, searchBox } from "../ui/form.js";
import { card, pageHeader } from "../ui/layout.js";
import { emptyState, region } from "../ui/states.js";
import { pagedTable, table } from "../ui/table.js";

const PAGE = 50;

const CUSTOMER = {
  name: "Customer",
  cell: ({ customer, name }) => h("a.row-link", { href: customerHref(customer) }, h("bdi", name ?? customer)),
};

export default function customers({ query, signal }) {
  let sought = query.get("q")?.trim();
  const results = region(() => (sought ? found(sought, signal) : session().limited ? own(signal) : everyone(signal)));
  function submit({ q }) {
    sought = q.trim();
    setQuery({ q: sought }, { remember: true });
    return results.refresh();
  }
  return [
    pageHeader("Customers", { about: "What callmem remembers of each, and the words that show it." }),
    form({ role: "search", submit }, searchBox("q", SOUGHT_BY, sought, "Find")),
    results,
  ];
}

async function found(sought, signal) {
  const matches = await findCustomers(sought, signal);
  const advice = "Try one word of the name, or the number with its area code. Search looks in what was said.";
  const action = linkButton("Search the calls", href(["search"], { q: sought }));
  if (matches.length === 0) return card({}, emptyState("Nobody fits that", advice, { icon: "search", action }));
  const columns = [CUSTOMER, { name: "Found by", cell: ({ why }) => why }];
  return card({ title: "Matches", flush: true }, table("Matching customers", columns, matches));
}

async function everyone(signal) {
  const page = async (cursor) => {
    const listed = await api.get("/v1/customers", { query: { cursor, limit: PAGE }, signal });
    return { rows: listed.customers, cursor: listed.cursor };
  };
  const columns = [
    CUSTOMER,
    { name: "Id", cell: ({ customer }) => h("bdi.mono.muted", customer) },
    { name: "Last call", cell: (it) => h("a", { href: callHref(it.last_conversation) }, callTime(it.last_called_at)) },
    { name: "Calls", numeric: true, cell: ({ calls }) => number(calls) },
  ];
  const empty = emptyState("No customers yet", "A call that names its customer, or is assigned to one, adds them.", {
    icon: "customers",
    action: linkButton("Go to the calls", href(["calls"])),
  });
  return card({ title: "Latest callers first", flush: true }, await pagedTable("Customers", columns, page, empty));
}

/** All that a key for one customer can list is their calls. */
async function own(signal) {
  const { conversations } = await api.get("/v1/conversations", { query: { limit: 1 }, signal });
  if (conversations.length === 0)
    return card({}, emptyState("No calls yet", "Your key is for one customer, who has none."));
  return card({ title: "Your customer", flush: true }, table("Customers", [CUSTOMER], conversations));
}
