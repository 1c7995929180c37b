// An erasure's progress and then its receipt, on the screen or on paper.

import { api, path } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { statusBadge } from "../../ui/badge.js";
import { button, linkButton } from "../../ui/button.js";
import { card, details, pageHeader, progressBar } from "../../ui/layout.js";
import { explain, notice } from "../../ui/states.js";
import { coverage, download, privacyHref } from "./section.js";
import { extent, progressTable } from "./stores.js";

const RETRY_MS = 3000;
const STAMP = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeStyle: "long", timeZone: "UTC" });

const STANDING = {
  complete: ["Erased. Every store was read back, and found empty.", "good"],
  pending: [
    "The data is already unreadable. The stores are being cleared and read back; you can leave this page.",
    "info",
  ],
  held: ["Nothing has been erased yet: a legal hold is in force. The erasure runs when that is released.", "warn"],
  requested: ["Nothing has been erased yet: the request is waiting for a person to approve it.", "warn"],
  declined: ["The request was declined, and nothing was erased.", "neutral"],
  not_found: ["Nothing was held under that id, so nothing was erased.", "neutral"],
};

export default async function receiptPage({ params, signal }) {
  const read = (query) => api.get(path`/v1/erasures/${params.id}`, { query, signal });
  let receipt = await read();
  const [standing, body] = [h("div", { role: "status" }), h("div.stack")];

  function draw() {
    const holds = receipt.status === "held" && linkButton("See the holds", privacyHref("holds"), { small: true });
    if (standing.dataset.status !== receipt.status) fill(standing, notice(...STANDING[receipt.status], holds));
    standing.dataset.status = receipt.status;
    fill(body, particulars(receipt), receipt.erased_at && [stores(receipt), proof(receipt)]);
  }

  async function follow() {
    while (receipt.status === "pending" && !signal.aborted) {
      try {
        receipt = await read({ wait: 1 });
        draw();
      } catch (error) {
        fill(standing, notice(`${explain(error)} The erasure goes on, and this page will keep asking.`, "warn"));
        delete standing.dataset.status;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  function save() {
    const url = URL.createObjectURL(new Blob([JSON.stringify(receipt, null, 2)], { type: "application/json" }));
    download(url, `receipt-${receipt.id}.json`);
    URL.revokeObjectURL(url);
  }

  draw();
  follow();
  const actions = [
    button("Download", { icon: "download", onclick: save }),
    button("Print", { icon: "print", kind: "primary", onclick: () => print() }),
  ];
  return h(
    "div.stack.receipt",
    pageHeader("Erasure receipt", {
      back: { href: privacyHref(), label: "Privacy" },
      about: h("code", receipt.id),
      actions,
    }),
    standing,
    body,
  );
}

function particulars(receipt) {
  const stamp = (time) => time && h("time", { datetime: time }, STAMP.format(new Date(time)));
  return card(
    { class: "particulars" },
    details([
      ["Status", statusBadge(receipt.status)],
      ["Tenant", receipt.tenant],
      ["Erasure of", coverage(receipt.scope)],
      receipt.erased_at && ["Covers", extent(receipt)],
    ]),
    details([
      ["Requested", stamp(receipt.requested_at)],
      ["Deadline", stamp(receipt.due_at)],
      ["Unreadable", stamp(receipt.erased_at)],
      ["Completed", stamp(receipt.completed_at)],
    ]),
  );
}

function stores(receipt) {
  const [done, all] = [receipt.stores.filter(({ remaining }) => remaining === 0).length, receipt.stores.length];
  const actions = receipt.status === "pending" && progressBar("Stores read back empty", done / all);
  return card(
    { title: "Store by store", about: `${done} of ${all} read back empty.`, actions, flush: true },
    progressTable(receipt),
  );
}

function proof({ status, caveats, public_key, signature }) {
  return (
    status === "complete" && [
      card(
        { title: "What this does not promise" },
        h(
          "ul.caveats",
          caveats.map((caveat) => h("li", caveat)),
        ),
      ),
      card(
        {
          title: "Signature",
          about: ["Anybody can check the downloaded receipt with ", h("code", "callmem receipt verify"), "."],
        },
        details([
          ["Ed25519 key", h("code", public_key)],
          ["Signature", h("code", signature)],
        ]),
      ),
    ]
  );
}
