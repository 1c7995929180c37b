import { cited } from "../../calls/links.js";
import { api, path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { day, label, number } from "../../lib/format.js";
import { statusBadge } from "../../ui/badge.js";
import { button } from "../../ui/button.js";
import { ask } from "../../ui/dialog.js";
import { card } from "../../ui/layout.js";
import { toast } from "../../ui/toast.js";

/** Those still owed, and the rest folded away. */
export function commitmentsCard(commitments, customer) {
  const isOwed = ({ status }) => status === "open" || status === "overdue";
  const [owed, past] = [commitments.filter(isOwed), commitments.filter((it) => !isOwed(it))];
  const items = (some) => some.map((commitment) => item(commitment, customer));
  return card(
    { title: "Open commitments", flush: true },
    h("ul.ruled", owed.length > 0 ? items(owed) : h("li.muted", "Nothing is owed.")),
    past.length > 0 &&
      h("details.folded", h("summary", `${number(past.length)} kept or lapsed`), h("ul.ruled", items(past))),
  );
}

function item(commitment, customer) {
  const { text, evidence, status, by, due, made_at, closed_at, closed_by } = commitment;
  const kept = `Kept${closed_at ? ` on ${day(closed_at)}` : ""}`;
  return h(
    "li.stack.tight",
    h("p", cited(`“${text}”`, evidence)),
    h("p.muted.small", label(by), made_at && `, ${day(made_at)}`, due && ` · due ${day(due)}`),
    h(
      "div.row.spread",
      statusBadge(status),
      status === "kept"
        ? h("span.muted.small", closed_by ? cited(kept, [closed_by]) : `${kept}, a person says`)
        : button("Mark as kept", { small: true, scope: "write", onclick: () => void close(commitment, customer) }),
    ),
  );
}

async function close({ id, text }, { url, reload }) {
  const submit = () => api.post(url + path`/commitments/${id}/close`);
  if (!(await ask({ title: "Was this promise kept?", action: "Mark as kept", submit }, h("p", `“${text}”`)))) return;
  toast("Marked as kept.");
  await reload();
}
