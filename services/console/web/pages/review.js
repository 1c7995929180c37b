// The queue of records in doubt.

import { choices, recordTypes } from "../calls/vocabulary.js";
import { h } from "../lib/dom.js";
import { go, href } from "../lib/links.js";
import { select } from "../ui/form.js";
import { reviewDesk } from "./review/desk.js";
import { reviewHeader } from "./review/header.js";
import { doubtfulRecords } from "./review/steps.js";

export default async function review(view) {
  const type = view.query.get("type");
  const types = await recordTypes(view.signal);
  const filter = select("type", [["", "Every type"], ...choices(types)], type, {
    "aria-label": "Type of record",
    onchange: () => go(href(["review"], { type: filter.value })),
  });
  return [reviewHeader("queue", h("div", filter)), await reviewDesk(doubtfulRecords(type, view.signal), types, view)];
}
