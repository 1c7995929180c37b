// The queue of records in doubt.

import { choices, recordTypes } from "../calls/vocabulary.js";
import { h } from "../lib/dom.js";
import { go, href } from "../lib/links.js";
import { session } from "../lib/session.js";
import { select } from "../ui/form.js";
import { reviewDesk } from "./review/desk.js";
import { reviewHeader, wholeTenantOnly } from "./review/header.js";
import { doubtfulRecords } from "./review/steps.js";

export default async function review(view) {
  if (session().limited) return wholeTenantOnly();
  const type = view.query.get("type");
  const types = await recordTypes(view.signal);
  const filter = select("type", [["", "Every type"], ...choices(types)], type, {
    "aria-label": "Type of record",
    onchange: () => go(href(["review"], { type: filter.value })),
  });
  return [reviewHeader("queue", h("div", filter)), await reviewDesk(doubtfulRecords(type, view.signal), types, view)];
}
