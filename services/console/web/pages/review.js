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

  return [
    reviewHeader("queue", h("div", typeFilter(types, type))),
    await reviewDesk(doubtfulRecords(type, view.signal), types, view),
  ];
}

/** Keys change a closed menu at every press, so a choice by keys waits for Enter. */
function typeFilter(types, chosen) {
  let isByKeys = false;
  const apply = ({ target }) => go(href(["review"], { type: target.value }));
  return select("type", [["", "Every type"], ...choices(types)], chosen, {
    "aria-label": "Type of record",
    onpointerdown: () => (isByKeys = false),
    onkeydown: () => (isByKeys = true),
    onchange: (event) => isByKeys || apply(event),
    onkeyup: (event) => event.key === "Enter" && apply(event),
  });
}
