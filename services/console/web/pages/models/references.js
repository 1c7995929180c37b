import { api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { moment, number } from "../../lib/format.js";
import { button } from "../../ui/button.js";
import { ask } from "../../ui/dialog.js";
import { field, input } from "../../ui/form.js";
import { card } from "../../ui/layout.js";
import { emptyState } from "../../ui/states.js";
import { table } from "../../ui/table.js";
import { toast } from "../../ui/toast.js";

export const labelledBy = ({ labeller }) => (labeller === "people" ? "people" : "a model");

const COLUMNS = [
  { name: "Name", cell: ({ name }) => h("strong", name) },
  { name: "Labelled by", cell: labelledBy },
  { name: "Frozen", cell: ({ frozen_at }) => h("time", moment(frozen_at)) },
  { name: "Checksum", cell: ({ checksum }) => h("code", { title: checksum }, checksum.slice(0, 12)) },
  {
    name: "Calls",
    numeric: true,
    cell: ({ calls, erased }) => number(calls) + (erased > 0 ? `, ${number(erased)} erased` : ""),
  },
  { name: "Labels", numeric: true, cell: ({ labels }) => number(Object.values(labels).reduce((a, b) => a + b, 0)) },
];

export function referencesCard(references, reload) {
  const advice = "Review some calls whole, put them in the reference set, and then freeze them here.";
  return card(
    {
      title: "Reference sets",
      about: "Labelled calls that models are scored on, and never trained on.",
      flush: true,
      actions: button("Freeze reviewed calls", { scope: "admin", onclick: () => void freeze(reload) }),
    },
    references.length > 0
      ? table("Reference sets", COLUMNS, references)
      : emptyState("No reference set yet", advice, { icon: "star" }),
  );
}

async function freeze(reload) {
  const submit = ({ name }) => api.post("/v1/models/reviewed-references", { name: name.trim() });
  const isDone = await ask(
    { title: "Freeze a reference set", action: "Freeze", submit },
    h(
      "p.muted",
      "It takes every call that reviewers have put in the reference set. Only an erasure can change it afterwards.",
    ),
    field("Name", input("name", { required: true, placeholder: "spring-2026" })),
  );
  if (!isDone) return;
  toast("The reference set has been frozen.");
  await reload();
}
