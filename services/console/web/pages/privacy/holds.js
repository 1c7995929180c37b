// The legal holds in force.

import { api, path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { count, moment } from "../../lib/format.js";
import { customerHref, go } from "../../lib/links.js";
import { button } from "../../ui/button.js";
import { ask } from "../../ui/dialog.js";
import { card } from "../../ui/layout.js";
import { emptyState, notice, region } from "../../ui/states.js";
import { pagedTable } from "../../ui/table.js";
import { toast } from "../../ui/toast.js";
import { placeHold } from "./actions.js";
import { privacyPage, receiptHref } from "./section.js";

export default function holdsPage({ signal, reload }) {
  async function load(cursor) {
    const page = await api.get("/v1/holds", { query: { cursor, limit: 50 }, signal });
    return { rows: page.holds, cursor: page.cursor };
  }
  const columns = [
    { name: "Customer", cell: ({ customer }) => h("a.subject", { href: customerHref(customer) }, customer) },
    { name: "Reason", cell: ({ reason }) => reason ?? h("span.muted", "None given") },
    { name: "Placed", cell: ({ placed_at }) => h("time", moment(placed_at)) },
    {
      name: "Actions",
      unlabelled: true,
      cell: ({ customer }) =>
        h("div.row.row-actions", button("Release", { small: true, onclick: () => release(customer, reload) })),
    },
  ];
  const none = emptyState("No holds", "Place one when a customer's data has to be kept for a legal matter.", {
    icon: "privacy",
  });
  const place = async () => (await placeHold()) && reload();
  return privacyPage({ name: "holds", scope: "erase" }, () =>
    card(
      {
        title: "Holds in force",
        about: "A hold keeps everything of a customer's from erasure and retention, later calls too.",
        actions: button("Place a hold", { kind: "primary", icon: "plus", onclick: place }),
        flush: true,
      },
      region(() => pagedTable("Legal holds, the oldest first", columns, load, none)),
    ),
  );
}

async function release(customer, reload) {
  let begun;
  async function submit() {
    ({ receipts: begun } = await api.delete(path`/v1/customers/${customer}/hold`));
  }
  const warning = notice("Any erasure that has been waiting for this hold runs at once, and cannot be undone.", "warn");
  if (!(await ask({ title: `Release the hold on ${customer}?`, action: "Release", danger: true, submit }, warning)))
    return;
  toast(`The hold is released${begun.length > 0 ? `, and ${count(begun.length, "erasure")} began` : ""}.`);
  if (begun.length > 0) go(receiptHref(begun[0].id));
  else await reload();
}
