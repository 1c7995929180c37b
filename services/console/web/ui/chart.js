// Charts. Across, they are laid out in percent, so they fit any width and their text keeps its size.

import { h, svg } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { table } from "./table.js";

const HEIGHT = 190;
const MOST_TICKS = 4;
const MOST_LABELS = 5;

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {string} colour One of the `--chart-…` properties' names, without that start.
 * @property {number[]} values One for each period.
 * @property {string} [href] To what it counts.
 */

/**
 * Columns over time, with a legend, and the same figures as a table.
 *
 * @param {{title: string, periods: {short: string, long: string}[], series: Series[], stacked?: boolean}} chart
 */
export function columnChart({ title, periods, series, stacked }) {
  const heights = periods.map((_, at) => series.map(({ values }) => values[at]));
  const ticks = ticksUpTo(Math.max(...heights.map((values) => (stacked ? sum(values) : Math.max(...values)))));
  const y = (value) => HEIGHT * (1 - value / ticks.at(-1));
  const x = (slots) => `${(100 * slots) / periods.length}%`;
  const labelEvery = Math.ceil(periods.length / MOST_LABELS);

  function column(period, at) {
    const width = stacked ? 0.68 : 0.76 / series.length;
    const bar = (value, place) => {
      const below = stacked ? sum(heights[at].slice(0, place)) : 0;
      const left = stacked ? 0.16 : 0.12 + place * width;
      const box = { x: x(at + left), width: x(width), y: y(below + value), height: y(0) - y(value) };
      return value > 0 && svg("rect.bar", { ...box, rx: 2, style: paint(series[place]) });
    };
    const figures = series.filter(({ values }) => values[at] > 0).map((it) => `${it.name}: ${number(it.values[at])}`);
    const isLabelled = (periods.length - 1 - at) % labelEvery === Math.floor((labelEvery - 1) / 2);
    return svg(
      "g",
      svg("title", [period.long, ...figures].join("\n")),
      svg("rect.slot", { x: x(at), width: x(1), height: HEIGHT }),
      heights[at].map(bar),
      isLabelled && svg("text", { x: x(at + 0.5), y: HEIGHT + 20, "text-anchor": "middle" }, period.short),
    );
  }

  const rule = (tick) => [
    svg("line", { x2: "100%", y1: y(tick), y2: y(tick) }),
    svg("text", { x: -8, y: y(tick) + 4, "text-anchor": "end" }, SHORT.format(tick)),
  ];
  const totals = series.map(({ name, values }) => `${name} ${number(sum(values))}`).join(", ");
  const columns = [
    { name: "When", cell: (at) => periods[at].long },
    ...series.map(({ name, values }) => ({ name, numeric: true, cell: (at) => number(values[at]) })),
  ];
  return h(
    "figure.chart",
    h("ul.legend", series.map(legendItem)),
    h(
      "div.plot",
      svg(
        "svg",
        { height: HEIGHT + 26, role: "img", "aria-label": `${title}: ${totals}` },
        ticks.map(rule),
        periods.map(column),
      ),
    ),
    h("details", h("summary", "Show as a table"), table(title, columns, [...periods.keys()])),
  );
}

/** A few amounts side by side. Each is written out, so the bars only repeat it. */
export function barList(items) {
  const most = Math.max(...items.map(({ value }) => value)) || 1;
  const item = ({ name, value, text, colour }) =>
    h(
      "li",
      h("span", name),
      h("strong", text),
      svg(
        "svg",
        { height: 6, "aria-hidden": true },
        svg("rect.trough", { width: "100%", height: 6, rx: 3 }),
        svg("rect", { width: `${(100 * value) / most}%`, height: 6, rx: 3, style: paint({ colour }) }),
      ),
    );
  return h("ul.bar-list", items.map(item));
}

export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

const SHORT = new Intl.NumberFormat("en", { notation: "compact" });

function legendItem({ name, colour, values, href }) {
  const swatch = svg(
    "svg",
    { width: 10, height: 10, "aria-hidden": true, style: paint({ colour }) },
    svg("circle", { cx: 5, cy: 5, r: 5 }),
  );
  return h("li", swatch, href ? h("a", { href }, name) : name, h("span.muted", number(sum(values))));
}

function paint({ colour }) {
  return { fill: `var(--chart-${colour})` };
}

/** Round whole numbers, from 0 to at least `most`. */
function ticksUpTo(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / MOST_TICKS, 1)));
  const step = [1, 2, 5, 10].map((times) => times * power).find((step) => step * MOST_TICKS >= most);
  return Array.from({ length: Math.max(Math.ceil(most / step), 1) + 1 }, (_, at) => at * step);
}
