// The cards beside a transcript.

import { topicBadges } from "../../calls/badges.js";
import { h } from "../../lib/dom.js";
import { clock, count, day, label, number, percent, usd } from "../../lib/format.js";
import { citationHref } from "../../lib/links.js";
import { statusBadge } from "../../ui/badge.js";
import { icon } from "../../ui/icons.js";
import { card, details } from "../../ui/layout.js";

/** @param {(span: object) => void} jump Goes to the words that a sentence cites. */
export function summaryCard({ id, summary, note }, jump) {
  if (note) return null;
  if (!summary)
    return card({ title: "Summary" }, h("p.muted", "It is written once the call has been read to its end."));

  function quote({ text, tier, citations: [span] }) {
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      jump(span);
    };
    const said = h("bdi", tier === "extractive" ? `“${text}”` : text);
    return span
      ? h("a.statement", { href: citationHref({ conversation: id, ...span }), onclick }, said, icon("quote"))
      : said;
  }
  const part = (title, ...body) => h("div.part", h("h3", title), body);
  const promise = (item) =>
    h("li", quote(item), h("p.muted.small", label(item.by), item.due && `, by ${day(item.due)}`));

  const { topics, reason, other_requests, complaint, outcome, action_items, more_action_items, talk } = summary;
  const isPromised = outcome?.status === "follow_up" && action_items.some((item) => item.text === outcome.text);
  const parts = [
    topicBadges(topics),
    reason &&
      part(
        "Reason",
        [reason, ...other_requests].map((request) => h("p", quote(request))),
      ),
    complaint && part("Complaint", h("p", quote(complaint))),
    outcome && !isPromised && part("Outcome", h("p", quote(outcome))),
    action_items.length > 0 &&
      part(
        "To do",
        h("ul.stack.tight", action_items.map(promise)),
        more_action_items > 0 && h("p.muted.small", `And ${number(more_action_items)} more.`),
      ),
    talk && part("Talk", talkShares(talk)),
  ].filter(Boolean);
  return card(
    { title: "Summary", actions: outcome && statusBadge(outcome.status) },
    h("div.stack", parts.length > 0 ? parts : h("p.muted", "No request, complaint or promise was found.")),
  );
}

function talkShares({ agent_share, customer_share, longest_silence_s, interruptions }) {
  const share = (role, value) => h("i", { "data-role": role, style: { width: percent(value) } });
  return [
    h("div.shares", share("agent", agent_share), share("customer", customer_share)),
    h(
      "p.row.spread.small",
      h("span", `Agent ${percent(agent_share)}`),
      h("span", `Customer ${percent(customer_share)}`),
    ),
    h(
      "p.muted.small",
      `${count(interruptions, "interruption")}, longest silence ${clock(Math.round(longest_silence_s))}`,
    ),
  ];
}

export function detailsCard({ source, identifiers, metadata, records, audio, cost, note }) {
  const text = (value) => h("bdi", typeof value === "string" ? value : JSON.stringify(value));
  const masked = records.filter((record) => record.secret).length;
  return card(
    { title: "Details", class: "small" },
    details([
      ["File", source && text(source)],
      ["Phone", identifiers?.phone],
      ["Email", identifiers?.email],
      ["Records", number(records.length) + (masked > 0 ? ` (${number(masked)} masked)` : "")],
      !note && ["Audio", audio ? "Kept, with secrets silenced" : "Not kept"],
      ["LLM", cost.llm_calls > 0 ? `${count(cost.llm_calls, "request")}, ${usd(cost.usd)}` : "Not used"],
      ...Object.entries(metadata ?? {}).map(([name, value]) => [text(name), text(value)]),
    ]),
  );
}
