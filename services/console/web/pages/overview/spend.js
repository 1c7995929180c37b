// What LLMs cost, beside what sending every transcript to a frontier model would have.

import { h } from "../../lib/dom.js";
import { count, label, percent, usd } from "../../lib/format.js";
import { barList } from "../../ui/chart.js";
import { card, details } from "../../ui/layout.js";
import { emptyState, notice } from "../../ui/states.js";

export function spendCard(costs) {
  const heading = { title: "LLM spend", about: `On the ${count(costs.conversations, "call")} read in this period.` };
  if (costs.conversations === 0 && costs.llm_calls === 0) {
    return card(heading, emptyState("Nothing spent", "Spend is counted on the day that a call is read."));
  }
  // Without the frontier's price, only tokens can be compared.
  const isPriced = costs.all_frontier.usd !== null;
  const amount = (cost) => (isPriced ? cost.usd : cost.input_tokens + cost.output_tokens);
  const written = (cost) => (isPriced ? usd(cost.usd) : count(amount(cost), "token"));
  const bar = (name, cost, colour) => ({ name, value: amount(cost), text: written(cost), colour });
  const [spent, otherwise] = [amount(costs), amount(costs.all_frontier)];
  const tiers = Object.entries(costs.tiers).map(([tier, cost]) => [
    `${label(tier)} tier`,
    `${written(cost)} in ${count(cost.llm_calls, "request")}`,
  ]);
  return card(
    heading,
    h(
      "div.stack",
      barList([bar("Spent", costs, "teal"), bar("If a frontier model read every call", costs.all_frontier, "grey")]),
      h("p", verdict(costs, spent, otherwise)),
      tiers.length > 0 && details(tiers),
      costs.unpriced.length > 0 &&
        notice(`${costs.unpriced.join(" and ")}: no price is set, so counted as free.`, "warn"),
      !isPriced &&
        h("p.muted.small", "To compare in dollars, give the frontier model a price in ", h("code", "llm.prices"), "."),
    ),
  );
}

function verdict({ llm_calls }, spent, otherwise) {
  if (llm_calls === 0) return "No LLM was asked: the models on this server did all the reading.";
  return otherwise > 0 && `That is ${percent(spent / otherwise, 1)} of the all-frontier estimate.`;
}
