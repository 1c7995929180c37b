// Every fact that holds or has held, newest first, each with what it replaced.

import { factName, factValue } from "../../calls/facts.js";
import { cited } from "../../calls/links.js";
import { fill, h } from "../../lib/dom.js";
import { day, number } from "../../lib/format.js";
import { badge, statusBadge, statusTone } from "../../ui/badge.js";
import { button } from "../../ui/button.js";
import { card } from "../../ui/layout.js";
import { emptyState } from "../../ui/states.js";
import { correct, reject } from "./rulings.js";

const AT_FIRST = 100;

export function timelineCard(facts, customer) {
  if (facts.length === 0) {
    const advice = "A name, number, address or wish appears here once the customer has given it as their own.";
    return card({ title: "Facts over time" }, emptyState("No facts yet", advice, { icon: "clock" }));
  }
  const byId = new Map(facts.map((fact) => [fact.id, fact]));
  const replacedBy = Map.groupBy(facts, (fact) => fact.replaced_by);
  const newestFirst = facts.toSorted((a, b) => instant(b) - instant(a));

  const entry = (fact) => factEntry(fact, replacedBy.get(fact.id) ?? [], byId.get(fact.replaced_by), customer);
  const days = (some) =>
    Array.from(Map.groupBy(some, when), ([date, ofDay]) => h("li", h("h3", date), h("ul.entries", ofDay.map(entry))));
  const list = h("ol.timeline", days(newestFirst.slice(0, AT_FIRST)));
  const showAll = ({ currentTarget }) => {
    fill(list, days(newestFirst));
    currentTarget.remove();
  };
  return card(
    { title: "Facts over time", about: "From when each held, and what it replaced." },
    list,
    facts.length > AT_FIRST && button(`Show all ${number(facts.length)}`, { onclick: showAll }),
  );
}

/** What has no beginning comes last. */
function instant({ valid_from }) {
  return valid_from ? Date.parse(valid_from) : Number.MIN_SAFE_INTEGER;
}

function when({ valid_from, valid_to }) {
  return !valid_from && valid_to ? "Earlier" : day(valid_from);
}

function factEntry(fact, replaced, successor, customer) {
  const { status, evidence, tier } = fact;
  const [name, value] = [factName(fact), factValue(fact)];
  const action = (label, act) =>
    button(label, {
      kind: "quiet",
      small: true,
      scope: "write",
      "aria-label": `${label} ${name}: ${value}`,
      onclick: () => void act(fact, customer),
    });
  return h(
    "li.entry",
    { "data-status": status, "data-tone": statusTone(status) },
    h(
      "div",
      h(
        "p.row.muted.small",
        name,
        status !== "current" && statusBadge(status),
        tier === "human" && badge("By a person"),
      ),
      h("p.value", cited(value, evidence)),
      replaced.map((old) =>
        h("p.muted.small", old.status === "retracted" ? "Corrects " : "Replaced ", h("s", h("bdi", factValue(old)))),
      ),
      h("p.muted.small", ending(fact, successor)),
    ),
    status !== "retracted" && h("div.actions", action("Correct", correct), action("Reject", reject)),
  );
}

function ending({ status, valid_to, ruled_at }, successor) {
  const next = successor && h("bdi", factValue(successor));
  if (status === "disputed") return "Another value clashes with it. Reject the wrong one to settle it.";
  if (status === "superseded")
    return [valid_to ? `Held until ${day(valid_to)}` : "No longer holds", next && [", then ", next]];
  if (status !== "retracted") return null;
  return next ? ["Corrected to ", next] : ruled_at ? `Rejected on ${day(ruled_at)}` : "Taken back";
}
