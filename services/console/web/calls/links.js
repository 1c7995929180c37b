// Links to calls, customers and the words behind a statement.

import { h } from "../lib/dom.js";
import { citationHref, customerHref } from "../lib/links.js";
import { icon } from "../ui/icons.js";

/** Of a statement's citations, as many have a link of their own. */
const MOST = 6;

export const isUnassigned = (customer) => customer.startsWith("unassigned-");

/** A customer who is known only by the number or address that they called from goes by that. */
export function customerLink({ customer, identifiers }) {
  const knownBy = customer.startsWith("caller-") && (identifiers?.phone ?? identifiers?.email);
  const name = isUnassigned(customer) ? "Unassigned" : knownBy || customer;
  return h("a", { href: customerHref(customer) }, h("bdi", name));
}

/** A statement that leads to the last words that show it, and by numbered links to the others. */
export function cited(statement, citations) {
  if (citations.length === 0) return h("span", statement);
  const numbered = (citation, index) =>
    h("a.source", { href: citationHref(citation), title: place(citation), "aria-label": place(citation) }, index + 1);
  const last = citations.at(-1);
  return h(
    "span.cited",
    h("a.statement", { href: citationHref(last), title: place(last) }, h("bdi", statement), icon("quote")),
    citations.length > 1 && [citations[0], ...citations.slice(1).slice(1 - MOST)].map(numbered),
  );
}

function place({ conversation, turn }) {
  return `See the words in call ${conversation}, turn ${turn}`;
}
