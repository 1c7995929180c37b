import { customerPicker } from "../../calls/find-customers.js";
import { customerLink, isUnassigned } from "../../calls/links.js";
import { api, path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { callTime, clock, count } from "../../lib/format.js";
import { href } from "../../lib/links.js";
import { badge, statusBadge } from "../../ui/badge.js";
import { button, linkButton } from "../../ui/button.js";
import { ask } from "../../ui/dialog.js";
import { pageHeader } from "../../ui/layout.js";
import { toast } from "../../ui/toast.js";
import { eraseButton } from "../../calls/erase.js";

export function callHeader(call, reload) {
  const seconds = call.audio?.seconds ?? call.turns.at(-1)?.end_s;
  const canReview = !call.note && call.turns.length > 0;
  return pageHeader(call.note ? "Note" : call.id, {
    back: { href: href(["calls"]), label: "Calls" },
    about: [
      call.live ? badge("Live", "info", { class: "dotted" }) : statusBadge(call.status),
      customerLink(call),
      h("time", callTime(call.started_at)),
      h("span", seconds && `${clock(seconds)} · `, count(call.turns.length, "turn")),
    ],
    actions: [
      canReview && linkButton("Review", href(["review", "calls", call.id]), { icon: "review" }),
      button(isUnassigned(call.customer) ? "Assign" : "Reassign", {
        icon: "customers",
        scope: "write",
        onclick: () => void assign(call, reload),
      }),
      eraseButton({ conversation: call.id }),
    ],
  });
}

async function assign(call, reload) {
  const submit = ({ customer }) => api.post(path`/v1/conversations/${call.id}/assign`, { customer: customer.trim() });
  const isDone = await ask(
    { title: "Assign this call", action: "Assign", submit },
    h("p.muted", "Its facts and commitments move with it. An id that nobody has makes a new customer."),
    customerPicker("Customer", { except: call.customer }),
  );
  if (!isDone) return;
  toast("The call has been assigned.");
  await reload();
}
