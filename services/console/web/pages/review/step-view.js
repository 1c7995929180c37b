// What the desk shows: a record among its words, or that there are no more.

import { customerLink } from "../../calls/links.js";
import { markedText } from "../../calls/marked.js";
import { doubts, provenance, recordName, speaker, tone } from "../../calls/vocabulary.js";
import { h } from "../../lib/dom.js";
import { count, day, label } from "../../lib/format.js";
import { citationHref, href } from "../../lib/links.js";
import { badge } from "../../ui/badge.js";
import { linkButton } from "../../ui/button.js";
import { emptyState } from "../../ui/states.js";
import { sameRecord } from "./reviewed-call.js";

export function stepView({ conversation, turn, record }, reviewed, place, footer) {
  const { turns, started_at } = reviewed.call;
  const row = (number, className, words) =>
    turns[number] &&
    h(
      `div.turn.${className}`,
      { "data-role": turns[number].role },
      h("div.speaker", h("span.clip", speaker(turns[number]))),
      words,
    );
  const context = (number) => row(number, "context", h("p", { dir: "auto" }, turns[number]?.text));
  const others = reviewed.records(turn).filter((it) => !record || !sameRecord(it, record));
  const said = h("p.said", { dir: "auto" }, markedText(turns[turn].text, others, record ? [record] : []));
  return [
    h(
      "header.small",
      h(
        "div.row.muted.whence",
        h("a", { href: citationHref({ conversation, turn, ...record }) }, h("bdi", conversation)),
        customerLink(reviewed.call),
        started_at && h("time", day(started_at)),
      ),
      h("span.muted.place", place),
    ),
    context(turn - 1),
    row(turn, "current", h("div.in-hand.stack", said, question(record, reviewed))),
    context(turn + 1),
    footer,
  ];
}

function question(record, reviewed) {
  if (!record) return h("p.muted.question", "Nothing was found in this turn. Add what was missed, or go on.");
  const verdict = reviewed.verdict(record);
  const isValueNews = record.value && record.value !== record.text;
  return h(
    "div.question",

    h(
      "p.row",
      h("strong", { "data-tone": tone(record) }, recordName(record)),
      isValueNews && h("bdi.mono", record.value),
      h("span.muted.small", provenance(record)),
      verdict && badge(label(verdict), { accepted: "good", rejected: "bad" }[verdict], { class: "dotted" }),
    ),
    !verdict && h("p.muted.small", doubts(record).join(" ")),
  );
}

/** What a screen reader says as the step appears. */
export function stepAloud({ turn, record }, { call }) {
  const said = `${speaker(call.turns[turn])}: ${call.turns[turn].text}`;
  return record ? `“${record.text}” as ${recordName(record)}? ${said}` : `No record. ${said}`;
}

export function endView(steps, decided, moves) {
  const made = decided > 0 ? `You made ${count(decided, "decision")}. ` : "";
  const done = { icon: "check", tone: "good", action: h("div.row.tight", moves) };
  if (steps.wholeCall) {
    return emptyState(
      "That is the whole call",
      `${made}To test models on it, say which types you checked, and put it in the reference set.`,
      done,
    );
  }
  if (steps.list.length > 0)
    return emptyState("That is the end of the queue", `${made}Whatever you skipped will be here next time.`, done);
  const advice = "Records that a model is unsure of appear here. To check a whole call, open it and choose Review.";
  return emptyState("Nothing is in doubt", advice, { ...done, action: linkButton("Go to the calls", href(["calls"])) });
}
