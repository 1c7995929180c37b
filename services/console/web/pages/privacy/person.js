// Finding a person by what they gave, and erasing, holding or exporting them. What is typed stays out of the URL.

import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { callHref, citationHref, customerHref } from "../../lib/links.js";
import { badge } from "../../ui/badge.js";
import { button } from "../../ui/button.js";
import { field, form, input, select } from "../../ui/form.js";
import { card } from "../../ui/layout.js";
import { emptyState, notice } from "../../ui/states.js";
import { table } from "../../ui/table.js";
import { offerExport, placeHold, previewErasure } from "./actions.js";
import { privacyPage } from "./section.js";

const WAYS = [
  ["name", "Name"],
  ["phone", "Phone number"],
  ["email", "E-mail address"],
  ["customer", "Customer id"],
  ["conversation", "Call id"],
];

const KINDS = {
  customer: ["Customer", "accent"],
  conversation: ["Call", "accent"],
  unassigned: ["Call with no customer", "info"],
  mention: ["In somebody else's call", "warn"],
};

export default function personPage({ signal }) {
  const results = h("div", { "aria-live": "polite" });
  async function submit({ by, value }) {
    // An id is taken at its word, so that a key which may erase but not read can use it.
    const isId = by === "customer" || by === "conversation";
    const found = isId
      ? { leads: [{ kind: by, [by]: value, evidence: [] }] }
      : await api.post("/v1/customers/locate", { [by]: value }, { signal });
    fill(results, leadsCard(found));
  }
  return privacyPage({ name: "person" }, () => [
    card(
      {
        title: "Erase, hold or export somebody",
        about: "Old values count too, as do calls in which somebody else spoke of them.",
      },
      form(
        { class: "filters person-search", submit },
        field("By", select("by", WAYS)),
        field("Value", input("value", { required: true })),
        button("Find", { type: "submit", kind: "primary", icon: "search" }),
      ),
    ),
    results,
  ]);
}

function leadsCard({ leads, more }) {
  if (leads.length === 0) {
    const advice =
      "Try something else that they gave. The models can miss a name, so look in Search too: it has all the words.";
    return card({}, emptyState("Nobody found", advice, { icon: "search" }));
  }
  const columns = [
    { name: "Where", cell: where },
    { name: "Kind", cell: ({ kind }) => badge(...KINDS[kind]) },
    { name: "Actions", unlabelled: true, cell: actions },
  ];
  return h(
    "div.stack",
    more && notice("There are others. A fuller name would narrow them down.", "warn"),
    card(
      {
        title: "Where they may be",
        about: "Even a single match may be another person, so check before you act.",
        flush: true,
      },
      table("Where they may be", columns, leads),
    ),
  );
}

function where({ kind, customer, conversation, evidence }) {
  const [id, href] = kind === "customer" ? [customer, customerHref] : [conversation, callHref];
  return [
    h("a.subject", { href: href(id) }, id),
    h(
      "p.row.small",
      evidence.map((quote) => h("a.spoken", { href: citationHref(quote) }, h("q", quote.text))),
    ),
  ];
}

function actions({ kind, customer, conversation }) {
  const action = (text, icon, scope, onclick) => button(text, { small: true, icon, scope, onclick });
  return h(
    "div.row.row-actions",
    (kind === "customer" || kind === "unassigned") && action("Export", "download", "read", () => offerExport(customer)),
    kind === "customer"
      ? [
          action("Hold", "pause", "erase", () => void placeHold(customer)),
          action("Erase", "erase", "erase", () => previewErasure({ customer })),
        ]
      : action("Erase the call", "erase", "erase", () => previewErasure({ conversation })),
  );
}
