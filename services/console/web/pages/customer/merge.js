// Reading two ids as one customer, and parting them again.

import { customerPicker } from "../../calls/find-customers.js";
import { api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { button } from "../../ui/button.js";
import { ask } from "../../ui/dialog.js";
import { field, select } from "../../ui/form.js";
import { notice } from "../../ui/states.js";
import { toast } from "../../ui/toast.js";

export async function merge({ id, url, reload }) {
  const submit = ({ customer }) => api.post(`${url}/merge`, { into: customer.trim() });
  const isDone = await ask(
    { title: "Merge with another customer", action: "Merge", submit },
    h(
      "p.muted",
      "Both ids will be read as one person, with all their calls and facts. Nothing moves, so it can be undone.",
    ),
    customerPicker("The same person as", { except: id }),
  );
  if (!isDone) return;
  toast("The customers have been merged.");
  await reload();
}

/** Names the other ids that their recent calls came under. */
export function mergedNotice(customer, calls) {
  const others = [...new Set(calls.map((call) => call.customer))].filter((id) => id !== customer.id);
  if (others.length === 0) return null;
  return notice(
    ["Merged with ", others.map((id, at) => [at > 0 && ", ", h("bdi.mono", id)]), "."],
    "info",
    button("Unmerge", { small: true, scope: "write", onclick: () => void unmerge(customer, others) }),
  );
}

async function unmerge({ url, reload }, others) {
  const submit = ({ from }) => api.post(`${url}/unmerge`, { from });
  const isDone = await ask(
    { title: "Undo a merge", action: "Undo the merge", submit },
    field(
      "Part from",
      select(
        "from",
        others.map((id) => [id, id]),
      ),
      "Each id gets back the calls and facts that it had.",
    ),
  );
  if (!isDone) return;
  toast("The merge has been undone.");
  await reload();
}
