// One customer: what an agent should know, how it came to be known, and what is owed.

import { eraseButton } from "../calls/erase.js";
import { isUnassigned } from "../calls/links.js";
import { api, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, day } from "../lib/format.js";
import { href } from "../lib/links.js";
import { button, linkButton } from "../ui/button.js";
import { pageHeader } from "../ui/layout.js";
import { briefCard, recentCallsCard } from "./customer/brief.js";
import { commitmentsCard } from "./customer/commitments.js";
import { merge, mergedNotice } from "./customer/merge.js";
import { timelineCard } from "./customer/timeline.js";

export default async function customerPage({ params: { id }, signal, reload }) {
  const url = path`/v1/customers/${id}`;
  const brief = await api.get(`${url}/brief`, { signal });
  const [{ facts }, { commitments }, { conversations }] = await Promise.all([
    api.get(`${url}/facts`, { query: { history: true }, signal }),
    api.get(`${url}/commitments`, { signal }),
    api.get("/v1/conversations", { query: { customer: id }, signal }),
  ]);
  const customer = { id, url, reload };
  const name = brief.facts.find((fact) => fact.key === "name")?.value;
  const last = brief.recent_calls[0]?.started_at;

  return [
    pageHeader(name ?? (isUnassigned(id) ? "Unassigned caller" : id), {
      back: { href: href(["customers"]), label: "Customers" },
      about: [
        (name || isUnassigned(id)) && h("bdi.mono", id),
        h("span", count(brief.calls, "call"), last && `, the last on ${day(last)}`),
      ],
      actions: [
        linkButton("Search", href(["search"], { customer: id }), { icon: "search" }),
        button("Merge", { icon: "merge", scope: "write", onclick: () => void merge(customer) }),
        eraseButton({ customer: id }),
      ],
    }),
    mergedNotice(customer, conversations),
    h(
      "div.columns.customer",
      briefCard(brief),
      h("div.stack.beside", commitmentsCard(commitments, customer), recentCallsCard(brief)),
      timelineCard(facts, customer),
    ),
  ];
}
