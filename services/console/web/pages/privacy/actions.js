// What can be done about a person, from any page. Each needs the `erase` scope, but exporting needs `read`.

import { api, path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { go } from "../../lib/links.js";
import { button } from "../../ui/button.js";
import { ask, openDialog } from "../../ui/dialog.js";
import { checkbox, field, input } from "../../ui/form.js";
import { notice } from "../../ui/states.js";
import { toast } from "../../ui/toast.js";
import { download, receiptHref } from "./section.js";
import { extent, previewTable } from "./stores.js";

/**
 * Shows what would go and, if the person agrees, erases it and opens the receipt.
 *
 * @param {{customer: string} | {conversation: string}} target
 * @param {string} [request] The id of the caller's request that this approves.
 */
export async function previewErasure(target, request) {
  const id = target.customer ?? target.conversation;
  const preview = await api.post("/v1/erasures", { ...target, dry_run: true });
  if (preview.status !== "preview" && preview.status !== "held") {
    return toast(`Nothing is held under the id “${id}”. Ids must match exactly.`, { tone: "warn" });
  }
  const originals = await api.post("/v1/originals", target);
  const isHeld = preview.status === "held";

  async function submit() {
    const receipt = await (request
      ? api.post(path`/v1/erasures/${request}/approve`)
      : api.post("/v1/erasures", target));
    go(receiptHref(receipt.id));
  }
  const action = isHeld ? "Erase when released" : "Erase for good";
  ask(
    { title: `Erase ${target.customer ? "" : "the call "}${id}?`, action, danger: true, wide: true, submit },
    isHeld &&
      notice("A legal hold is in force. The erasure will be recorded, and will run when the hold is released.", "warn"),
    h(
      "p",
      "This covers ",
      h("strong", extent(preview)),
      ", and all that was drawn from them. Nothing has been changed yet.",
    ),
    preview.stores.some(({ removed }) => removed > 0) && h("div.framed", previewTable(preview)),
    originalsNotice(originals),
    checkbox("sure", "I understand that this cannot be undone", { required: true }),
  );
}

/** Where they are is erased too, so this is the last chance to note it. */
function originalsNotice({ originals, more }) {
  const places = h(
    "ul.originals",
    { tabindex: 0, "aria-label": "Original files" },
    originals.map((place) => h("li", h("code", place))),
  );
  const advice = `callmem does not delete the files that the calls were read from. Note them now${more ? "; these are only some" : ""}:`;
  return originals.length > 0 && notice([advice, places], "warn");
}

/** Without a `customer`, it asks whom. @returns {Promise<boolean>} Whether one was placed. */
export function placeHold(customer) {
  async function submit(values) {
    const id = customer ?? values.customer;
    await api.put(path`/v1/customers/${id}/hold`, { reason: values.reason.trim() || null });
    toast(`${id} is under a legal hold.`);
  }
  return ask(
    { title: customer ? `Place a hold on ${customer}` : "Place a legal hold", action: "Place the hold", submit },
    h("p.muted", "Until it is released, nothing of theirs is erased, replaced or expired."),
    !customer && field("Customer id", input("customer", { required: true })),
    field("Reason", input("reason", { maxlength: 1000 }), "Such as the matter's reference."),
  );
}

export async function offerExport(customer) {
  // A download would save a refusal as if it were the export.
  await api.get(path`/v1/customers/${customer}/facts`);
  const choice = (text, format, kind) => {
    const onclick = () => download(`${path`/v1/customers/${customer}/export`}?format=${format}`, `export.${format}`);
    return button(text, { kind, icon: "download", onclick });
  };
  openDialog(
    { title: `Export ${customer}` },
    h(
      "div.stack",
      h("p", "Everything that is held about them: facts, commitments, summaries, and each call with its records."),
      notice("Other people who speak or are named in their calls are in it too. Read it before you send it."),
      h("div.row.dialog-buttons", choice("As JSON", "json"), choice("As a page to read", "html", "primary")),
    ),
  );
}
