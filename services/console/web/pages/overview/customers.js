// The customers who need somebody's attention.

import { customerLink } from "../../calls/links.js";
import { api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { count, day, daysUntil, label, number } from "../../lib/format.js";
import { citationHref, customerHref } from "../../lib/links.js";
import { badge } from "../../ui/badge.js";
import { barList } from "../../ui/chart.js";
import { card } from "../../ui/layout.js";
import { emptyState, region } from "../../ui/states.js";
import { pagedTable } from "../../ui/table.js";

const CALLERS_SHOWN = 6;
const SHOWN_AT_FIRST = 5;
const PAGE_SIZE = 20;
/** Stands for a cursor to the rest of the first page. */
const REST = Symbol();

export function repeatCard({ top, more, calls }) {
  const item = ({ customer, name, calls }) => ({
    name: h("a.row-link", { href: customerHref(customer) }, h("bdi", name ?? customer)),
    value: calls,
    text: count(calls, "call"),
    colour: "teal",
  });
  return card(
    {
      title: "Repeat callers",
      about: `Who called most ${more ? `among the latest ${number(calls)} calls` : "in this period"}.`,
    },
    top.length > 0
      ? barList(top.slice(0, CALLERS_SHOWN).map(item))
      : emptyState(
          "Nobody called twice",
          "Calls are one person's if they come with the same id, number or e-mail address.",
        ),
  );
}

const OVERDUE = [
  {
    name: "Promise",
    cell: ({ text, evidence }) => h("a.row-link", { href: citationHref(evidence.at(-1)) }, h("q", text)),
  },
  { name: "Customer", cell: customerLink },
  { name: "Made by", cell: ({ by }) => label(by) },
  { name: "Due", cell: ({ due }) => h("time.nowrap", day(due)) },
  { name: "Late by", cell: ({ due }) => badge(count(Math.max(-daysUntil(`${due}T23:59`), 1), "day"), "bad") },
];

/** `first` is the page that came with the overview. */
export function overdueCard(first, { signal }) {
  async function load(after) {
    const { commitments, cursor } = first;
    if (!after && commitments.length > SHOWN_AT_FIRST)
      return { rows: commitments.slice(0, SHOWN_AT_FIRST), cursor: REST };
    if (!after || after === REST) return { rows: commitments.slice(after ? SHOWN_AT_FIRST : 0), cursor };
    const page = await api.get("/v1/overdue", { query: { cursor: after, limit: PAGE_SIZE }, signal });
    return { rows: page.commitments, cursor: page.cursor };
  }
  const none = emptyState("Nothing is overdue", "Every promise with a day has been kept, or is not due yet.", {
    icon: "check",
    tone: "good",
  });
  const about = "Promises whose day has passed, with no word that they were kept. Close one on its customer's page.";
  const title = "Overdue commitments";
  return card(
    { title, about, flush: true },
    region(() => pagedTable(title, OVERDUE, load, none)),
  );
}
