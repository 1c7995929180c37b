// What calls were about, and how they went, over time.

import { day, label } from "../../lib/format.js";
import { href } from "../../lib/links.js";
import { columnChart, sum } from "../../ui/chart.js";
import { card } from "../../ui/layout.js";
import { emptyState } from "../../ui/states.js";

const DAY_MS = 24 * 60 * 60 * 1000;
/** A chart has as many columns as can be told apart, and as leave a few calls in each. */
const DAYS_A_COLUMN = [1, 3, 7, 14, 28];
const [FEWEST_COLUMNS, MOST_COLUMNS, CALLS_A_COLUMN] = [14, 53, 3];
const TOPIC_COLOURS = ["teal", "blue", "amber", "violet", "pink"];

/** UTC dates, up to today's. */
export function lastDays(length) {
  return Array.from({ length }, (_, at) =>
    new Date(Date.now() - (length - 1 - at) * DAY_MS).toISOString().slice(0, 10),
  );
}

export function topicsCard(overview, days) {
  const { periods, step, over, calls } = timeline(overview, days);
  const topics = [...new Set(Object.values(overview.days).flatMap((it) => Object.keys(it.topics)))]
    .map((topic) => ({ topic, values: over((it) => it.topics[topic]) }))
    .sort((a, b) => sum(b.values) - sum(a.values) || a.topic.localeCompare(b.topic));
  const series = topics.slice(0, TOPIC_COLOURS.length).map(({ topic, values }, at) => ({
    name: label(topic),
    colour: TOPIC_COLOURS[at],
    values,
    href: calls({ topic }),
  }));
  const rest = topics.slice(TOPIC_COLOURS.length);
  if (rest.length > 0) {
    series.push({
      name: "Other topics",
      colour: "grey",
      values: periods.map((_, at) => sum(rest.map((it) => it.values[at]))),
    });
  }
  return card(
    { title: "Topics", about: `What callers asked for, ${step}. A call can be about several things.` },
    series.length > 0
      ? columnChart({ title: "Calls by topic", periods, series, stacked: true })
      : emptyState("No topics", "No request was found in this period's calls."),
  );
}

export function troubleCard(overview, days) {
  const { periods, step, over, calls } = timeline(overview, days);
  const series = [
    { name: "Complaints", colour: "amber", values: over((it) => it.complaints), href: calls({ complaint: true }) },
    {
      name: "Escalations",
      colour: "red",
      values: over((it) => it.outcomes.escalated),
      href: calls({ outcome: "escalated" }),
    },
  ];
  const title = "Complaints and escalations";
  return card(
    { title, about: `Calls with a complaint, and calls that were handed on, ${step}.` },
    series.some(({ values }) => sum(values) > 0)
      ? columnChart({ title, periods, series })
      : emptyState("None in this period", "Nobody complained or asked for a supervisor.", {
          icon: "check",
          tone: "good",
        }),
  );
}

/** The periods of a chart, a figure's sum in each, and links to the calls behind it. */
function timeline(overview, days) {
  const all = sum(Object.values(overview.days).map((it) => it.calls));
  const columns = Math.min(Math.max(all / CALLS_A_COLUMN, FEWEST_COLUMNS), MOST_COLUMNS);
  const size = DAYS_A_COLUMN.find((size) => days.length / size <= columns);
  const groups = [];
  for (let end = days.length; end > 0; end -= size) groups.unshift(days.slice(Math.max(end - size, 0), end));
  const period = (group) => ({
    short: day(group[0]).replace(/ \d+$/, ""),
    long: group.length > 1 ? `${day(group[0])} to ${day(group.at(-1))}` : day(group[0]),
  });
  const on = (date, figure) => (overview.days[date] && figure(overview.days[date])) ?? 0;
  return {
    periods: groups.map(period),
    step: size === 1 ? "each day" : size === 7 ? "each week" : `every ${size} days`,
    over: (figure) => groups.map((group) => sum(group.map((date) => on(date, figure)))),
    calls: (filter) => href(["calls"], { ...filter, since: overview.since }),
  };
}
