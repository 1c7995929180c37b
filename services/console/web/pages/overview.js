// The whole tenant at a glance.

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, day, number, percent } from "../lib/format.js";
import { href, setQuery } from "../lib/links.js";
import { linkButton } from "../ui/button.js";
import { sum } from "../ui/chart.js";
import { segmented } from "../ui/form.js";
import { card, pageHeader, stat } from "../ui/layout.js";
import { emptyState, region } from "../ui/states.js";
import { backlogCard } from "./overview/backlog.js";
import { overdueCard, repeatCard } from "./overview/customers.js";
import { spendCard } from "./overview/spend.js";
import { lastDays, topicsCard, troubleCard } from "./overview/trends.js";

const PERIODS = [
  ["7", "7 days"],
  ["30", "30 days"],
  ["90", "90 days"],
  ["365", "Year"],
];

export default function overviewPage({ query, signal }) {
  let length = PERIODS.find(([days]) => days === query.get("days"))?.[0] ?? "30";
  const dates = h("span");
  const body = region(async () => {
    const days = lastDays(Number(length));
    const period = { since: days[0], until: days.at(-1) };
    dates.textContent = `${day(period.since)} to ${day(period.until)}, by UTC days`;
    return contents(await api.get("/v1/overview", { query: period, signal }), days, { signal, refresh: body.refresh });
  });
  const periods = segmented("days", "Period", PERIODS, length);
  periods.addEventListener("change", ({ target }) => {
    length = target.value;
    setQuery({ days: length });
    body.refresh();
  });
  return [pageHeader("Overview", { about: dates, actions: periods }), body];
}

async function contents(overview, days, view) {
  const backlog = await backlogCard(overview.backlog, view);
  const hasCalls = Object.keys(overview.days).length > 0;
  return h(
    "div.overview",
    hasCalls
      ? [
          figures(overview),
          topicsCard(overview, days),
          h("div.pair", troubleCard(overview, days), repeatCard(overview.repeat_callers)),
        ]
      : noCalls(),
    overdueCard(overview.overdue, view),
    h("div.pair", spendCard(overview.costs), backlog),
  );
}

function figures({ days, repeat_callers: callers, overdue }) {
  const total = (figure) => sum(Object.values(days).map((it) => figure(it) ?? 0));
  const calls = total((it) => it.calls);
  const share = (name, figure) => stat(name, number(total(figure)), `${percent(total(figure) / calls)} of calls`);
  const among = count(callers.customers, callers.more ? "recent caller" : "caller");
  return h(
    "div.grid.figures",
    stat("Calls", number(calls), `${percent(total((it) => it.outcomes.resolved) / calls)} resolved on the call`),
    share("Complaints", (it) => it.complaints),
    share("Escalations", (it) => it.outcomes.escalated),
    stat("Repeat callers", number(callers.repeating), `of ${among}`),
    stat("Overdue", `${number(overdue.commitments.length)}${overdue.cursor ? "+" : ""}`, "commitments still owed"),
  );
}

function noCalls() {
  const advice =
    "Choose a longer period, or add some. A call is counted on the day it was made, once it has been read.";
  const action = linkButton("Add calls", href(["calls"]), { kind: "primary", icon: "upload" });
  return card({}, emptyState("No calls in this period", advice, { icon: "overview", action }));
}
