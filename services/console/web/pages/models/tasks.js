import { h } from "../../lib/dom.js";
import { count, label, percent } from "../../lib/format.js";
import { badge } from "../../ui/badge.js";
import { card } from "../../ui/layout.js";
import { emptyState } from "../../ui/states.js";
import { table } from "../../ui/table.js";
import { labelledBy } from "./references.js";

const VERDICTS = {
  passed: ["Passed", "good"],
  low_recall: ["Recall too low", "bad"],
  low_precision: ["Precision too low", "bad"],
  broken: ["Misses its known answers", "bad"],
  too_few_labels: ["Too few labels", "warn"],
};

const FLAGS = {
  provisional: [
    "Provisional",
    "warn",
    "It missed the gate that it was trained under, so its records are queued for review.",
  ],
  drifting: ["Drifting", "bad", "The frontier has come to disagree with it."],
  trained_on_erased: ["Trained on erased calls", "bad", "A call that it was trained on has been erased since."],
};

const COLUMNS = [
  { name: "Task", cell: ({ task }) => h("strong", label(task)) },
  { name: "Model", cell: model },
  { name: "Gate", cell: ({ gate }) => (gate ? verdict(gate) : h("span.muted", "Not scored")) },
  {
    name: "Recall",
    numeric: true,
    cell: ({ gate }) =>
      gate && figure(percent(gate.recall, 1), gate.recall_interval.map((end) => percent(end)).join(" to ")),
  },
  { name: "Precision", numeric: true, cell: ({ gate }) => gate && percent(gate.precision, 1) },
  {
    name: "Agreement",
    numeric: true,
    cell: ({ shadow }) => shadow && figure(agreement(shadow), count(shadow.calls, "call")),
  },
];

/** A row for each model that there is something to tell of. The tasks that have none are only named. */
export function tasksCard({ tasks, packs }) {
  const [rows, plain] = [[], []];
  for (const task of tasks) {
    const serving = inService(task);
    const candidate = task.candidate ? [{ task: task.task, part: "In shadow", ...task.candidate }] : [];
    const others = [...candidate, ...onTheShelf(task, packs)];
    if (others.length > 0 || serving.gate || serving.since) rows.push(serving, ...others);
    else plain.push(serving);
  }
  const byModel = Map.groupBy(plain, (serving) => serving.pack);
  const advice = ["Freeze a reference set, then score a pack on it with ", h("code", "callmem models gate"), "."];
  return card(
    {
      title: "The gate",
      about: "A model serves a task once it has passed on a reference set. Recall is given with its 95% interval.",
      flush: true,
    },
    rows.length > 0
      ? table("Models by task", COLUMNS, rows)
      : emptyState("No model has been scored on your calls", advice, { icon: "review" }),
    plain.length > 0 && h("div.ruled.unscored", Array.from(byModel, unscored)),
  );
}

export function agreement({ agreement: share }) {
  return share === null ? "No spans yet" : percent(share, 1);
}

function inService({ task, serving, on_frontier }) {
  if (on_frontier) return { task, part: "Serving", pack: "the frontier LLM", flags: [] };
  return serving ? { task, part: "Serving", ...serving } : { task, pack: "no model", flags: [] };
}

/** Packs that were scored on the task and have no part in it, such as those that failed. */
function onTheShelf({ task, serving, candidate }, packs) {
  const idle = packs.filter(({ id }) => id !== serving?.pack && id !== candidate?.pack);
  const row = ({ id, flags }, gate) => ({ task, part: "Not in use", pack: id, flags, gate });
  return idle.flatMap((pack) => pack.gate.filter((gate) => gate.task === task).map((gate) => row(pack, gate)));
}

function model({ pack, part, flags }) {
  return [h("bdi", pack), h("div.row.tight.muted.small", part, flags.map(flag))];
}

function flag(name) {
  const [text, tone, title] = FLAGS[name] ?? [label(name), "warn"];
  return badge(text, tone, { title });
}

function verdict(gate) {
  const [text, tone] = VERDICTS[gate.verdict];
  const basis = `${count(gate.labels, "label")} by ${labelledBy(gate)}, in ${gate.reference}`;
  return [badge(text, tone, { class: "dotted" }), h("p.muted.small", basis)];
}

function figure(value, note) {
  return [value, h("p.muted.small", note)];
}

function unscored([pack, tasks]) {
  const isProvisional = ({ flags }) => flags.includes("provisional");
  const names = (some, tone) =>
    h(
      "div.row.tight",
      some.map(({ task }) => badge(label(task), tone)),
    );
  const provisional = tasks.filter(isProvisional);
  return h(
    "div.stack.tight",
    h("p.muted.small", "Served by ", h("strong", pack), ", and not scored on your calls"),
    names(tasks.filter((task) => !isProvisional(task))),
    provisional.length > 0 && [
      h("p.muted.small", "Provisional, so their records are queued for review"),
      names(provisional, "warn"),
    ],
  );
}
