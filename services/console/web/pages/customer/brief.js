// The brief, from its parts, so that each statement can lead to its words.

import { topicBadges } from "../../calls/badges.js";
import { factName, factValue } from "../../calls/facts.js";
import { cited } from "../../calls/links.js";
import { h } from "../../lib/dom.js";
import { callTime, count } from "../../lib/format.js";
import { callHref, href } from "../../lib/links.js";
import { badge, statusBadge } from "../../ui/badge.js";
import { button } from "../../ui/button.js";
import { openDialog } from "../../ui/dialog.js";
import { card, details } from "../../ui/layout.js";
import { notice } from "../../ui/states.js";

export function briefCard(brief) {
  const isNeed = (fact) => fact.key === "detail";
  const pair = (fact) => [
    factName(fact),
    [cited(factValue(fact), fact.evidence), " ", fact.status === "disputed" && statusBadge(fact.status)],
  ];
  const part = (title, facts) => facts.length > 0 && h("div.part", h("h3", title), details(facts.map(pair)));
  const sentence = ({ text, citations }) => cited(text, citations);

  const facts = [
    part("Needs and preferences", [...brief.preferences, ...brief.facts.filter(isNeed)]),
    part(
      "Facts",
      brief.facts.filter((fact) => !isNeed(fact)),
    ),
  ];
  const parts = [
    brief.repeat_contact && notice(sentence(brief.repeat_contact), "warn"),
    ...facts,
    brief.narrative.length > 0 &&
      h(
        "div.part",
        h("h3", "History"),
        brief.narrative.map((it) => h("p", sentence(it))),
      ),
  ].filter(Boolean);
  return card(
    {
      title: "Brief",
      about: "Choose any statement to see and hear the words behind it.",
      actions: button("As text", { kind: "quiet", small: true, icon: "document", onclick: () => showText(brief) }),
    },
    h("div.stack.brief", parts.length > 0 ? parts : h("p.muted", "Their calls have given nothing to remember yet.")),
  );
}

function showText({ text, tokens }) {
  openDialog(
    { title: "The brief, as an agent or a bot is given it", wide: true },
    h("div.stack.tight", h("pre.plain", { tabindex: 0 }, text), h("p.hint", count(tokens, "token"))),
  );
}

export function recentCallsCard({ customer, calls, recent_calls }) {
  const item = (call) =>
    h(
      "li.stack.tight",
      h("a.row-link", { href: callHref(call.conversation) }, callTime(call.started_at)),
      call.reason && h("p", cited(`“${call.reason}”`, call.citations.slice(0, 1))),
      topicBadges(
        call.topics,
        call.complaint && badge("Complaint", "bad"),
        call.erasure_request && badge("Asked to be erased", "bad"),
        call.outcome && statusBadge(call.outcome),
      ),
    );
  return card(
    {
      title: "Recent calls",
      flush: true,
      actions: calls > 0 && h("a.small", { href: href(["calls"], { customer }) }, "See all"),
    },
    h("ul.ruled", recent_calls.length > 0 ? recent_calls.map(item) : h("li.muted", "They have no calls, only notes.")),
  );
}
