import { factName, factValue } from "../../calls/facts.js";
import { cited, customerLink } from "../../calls/links.js";
import { markedText } from "../../calls/marked.js";
import { speaker } from "../../calls/vocabulary.js";
import { h } from "../../lib/dom.js";
import { clock, count, day, sentence } from "../../lib/format.js";
import { callHref, citationHref, href } from "../../lib/links.js";
import { literal, matches } from "../../lib/text.js";
import { badge, statusBadge } from "../../ui/badge.js";
import { card } from "../../ui/layout.js";
import { emptyState, notice } from "../../ui/states.js";

const PLACES = { all: "the calls and the knowledge base", calls: "the calls", knowledge: "the knowledge base" };
const COMMON = new Set(
  "the and are was were for who what when where why how did does can has have had with that this about".split(" "),
);

/** By kind: its badge, the words to show, where they lead, and where they are from. */
const KINDS = {
  turn: (hit) => ({
    mark: badge(speaker(hit), { agent: "accent", customer: "violet" }[hit.role]),
    link: citationHref(hit),
    from: fromCall(hit),
  }),
  fact: (hit) => ({
    mark: [badge("Fact", "info"), hit.status === "disputed" && statusBadge(hit.status)],
    text: `${factName(hit)}: ${factValue(hit)}`,
    link: citationHref(hit),
    from: fromCall(hit),
  }),
  summary: (hit) => ({
    mark: badge(hit.period ? `Summary of ${hit.period}` : "Summary"),
    link: hit.citations.length > 0 ? citationHref(hit.citations[0]) : callHref(hit.conversation),
    from: fromCall(hit),
  }),
  document: ({ document, headings, start, end }) => ({
    mark: badge("Document", "warn"),
    link: documentHref(document, { start, end }),
    from: h("bdi", [document, ...headings].join(" › ")),
  }),
};

export function hitList({ hits, answer, gaps = [], in: place }, asked) {
  const pattern = wordsOf(asked);
  const advice = "Try fewer filters, or another place. Secrets are masked, so they cannot be searched for.";
  return h(
    "div.stack",
    gaps.map((gap) => notice(sentence(gap), "warn")),
    answer && answerCard(answer),
    hits.length > 0 &&
      h("p.muted.small", { role: "status" }, `The best ${count(hits.length, "match", "matches")} in ${PLACES[place]}`),
    hits.length > 0
      ? h(
          "ol.card.ruled.hits",
          hits.map((hit) => item(hit, pattern)),
        )
      : card({ role: "status", "aria-label": "Results" }, emptyState("Nothing was found", advice, { icon: "search" })),
  );
}

function item(hit, pattern) {
  const { mark, link, from, text = hit.text } = KINDS[hit.kind](hit);
  return h(
    "li",
    h("a.statement.said", { href: link, dir: "auto" }, markedText(text, [], pattern ? matches(text, pattern) : [])),
    h("div.row.muted.small", mark, from),
  );
}

function fromCall({ customer, conversation, started_at, start_s }) {
  const at = typeof start_s === "number" && ` at ${clock(start_s)}`;
  return [customerLink({ customer }), h("span", h("bdi", conversation), at), started_at && h("time", day(started_at))];
}

function answerCard({ found, text, citations, documents }) {
  const source = (name) => h("a", { href: documentHref(name) }, name);
  return card(
    { title: found ? "Answer" : "No answer", about: "Written by an LLM from the matches below." },
    h("p.said", cited(text, citations)),
    documents.length > 0 && h("p.row.small", documents.map(source)),
  );
}

function documentHref(name, span) {
  return href(["search", "documents", name], span);
}

/** Words that begin as those of the question do. It only helps the eye: matches are ranked by meaning too. */
function wordsOf(asked) {
  const telling = (asked.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? []).filter((word) => !COMMON.has(word));
  const stems = telling.map((word) => literal(word.replace(/(?<=.{4})(ed|ing|es|s)$/u, "")));
  return stems.length > 0 ? new RegExp(`(?<![\\p{L}\\p{N}])(${stems.join("|")})[\\p{L}\\p{N}]*`, "giu") : null;
}
