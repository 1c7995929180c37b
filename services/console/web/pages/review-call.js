// Review one call from its first turn to its last, as a reference set needs.

import { recordTypes } from "../calls/vocabulary.js";
import { h } from "../lib/dom.js";
import { callHref } from "../lib/links.js";
import { pageHeader } from "../ui/layout.js";
import { reviewDesk } from "./review/desk.js";
import { wholeCall } from "./review/steps.js";

export default async function reviewCall(view) {
  const { params, query, signal } = view;
  const [types, steps] = await Promise.all([recordTypes(signal), wholeCall(params.id, query, signal)]);
  return [
    pageHeader("Review a call", {
      back: { href: callHref(params.id), label: h("bdi", params.id) },
      about: "Every turn and every record, in order.",
    }),
    await reviewDesk(steps, types, view),
  ];
}
