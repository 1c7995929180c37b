// A person's word on a fact.

import { factName, factValue } from "../../calls/facts.js";
import { api, path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { ask } from "../../ui/dialog.js";
import { field, input, select } from "../../ui/form.js";
import { toast } from "../../ui/toast.js";

const YES_OR_NO = [
  ["yes", "Yes"],
  ["no", "No"],
];

export async function correct(fact, { url, reload }) {
  const control =
    fact.key === "contact_by"
      ? select("value", YES_OR_NO, fact.value)
      : input("value", { value: fact.value, required: true });
  const submit = ({ value }) => api.post(url + path`/facts/${fact.id}/correct`, { value });
  const isDone = await ask(
    { title: "Correct this fact", action: "Save the correction", submit },
    field(factName(fact), control, "It takes the old value's place in time. The call's own words do not change."),
  );
  if (!isDone) return;
  toast("The fact has been corrected.");
  await reload();
}

export async function reject(fact, { url, reload }) {
  const submit = () => api.post(url + path`/facts/${fact.id}/reject`);
  const isDone = await ask(
    { title: "Reject this fact?", action: "Reject the fact", danger: true, submit },
    h("p", `${factName(fact)}: `, h("strong", h("bdi", factValue(fact)))),
    h("p.muted", "It will count as never having been true, and whatever it replaced will stand again."),
  );
  if (!isDone) return;
  toast("The fact has been rejected.");
  await reload();
}
