import { h } from "../../lib/dom.js";
import { count, label, number, sentence } from "../../lib/format.js";
import { citationHref } from "../../lib/links.js";
import { badge } from "../../ui/badge.js";
import { card } from "../../ui/layout.js";
import { emptyState, notice } from "../../ui/states.js";
import { agreement } from "./tasks.js";

const CHALLENGERS = { shadow: "the candidate", drift: "the frontier" };

export function shadowCard({ trials, waiting }) {
  const about = "A second model reads a sample of calls, and changes nothing.";
  const advice = "A pack that passes the gate runs here, beside the one that serves.";
  return card(
    {
      title: "Shadow",
      about: about + (waiting > 0 ? ` ${count(waiting, "call")} still to compare.` : ""),
      flush: true,
    },
    trials.length > 0
      ? h("div.ruled", trials.map(trial))
      : emptyState("Nothing runs in shadow", advice, { icon: "merge" }),
  );
}

function trial(report) {
  const { task, pack, calls, agreed, only_served, only_challenger, failed, failure, disagreements } = report;
  const challenger = CHALLENGERS[report.trial];
  const disagreement = (span) =>
    h(
      "li",
      badge(span.only === "served" ? "Only served" : `Only ${challenger}`, span.only === "served" ? "info" : "violet"),
      h("a.statement", { href: citationHref(span), dir: "auto" }, span.before, h("mark.found", span.text), span.after),
    );
  return h(
    "div.stack.tight",
    h(
      "div.row.spread",
      h(
        "p",
        h("strong", label(task)),
        h("span.muted", report.trial === "drift" ? " · the frontier checks " : " · candidate ", pack),
      ),
      h("strong", agreement(report), report.agreement !== null && " agreement"),
    ),
    h(
      "p.muted.small",
      `In ${count(calls, "call")}: ${number(agreed)} found by both, ${number(only_served)} only served, ${number(only_challenger)} only by ${challenger}.`,
    ),
    failed > 0 && notice(`It gave no answer on ${count(failed, "call")}. ${sentence(failure ?? "")}`, "warn"),
    disagreements.length > 0 &&
      h(
        "details",
        h("summary.small", `Read the latest disagreements (${number(disagreements.length)})`),
        h("ul.disagreements", disagreements.map(disagreement)),
      ),
  );
}
