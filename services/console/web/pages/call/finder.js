// Steps through the places in a call that have some words, or a type of record. It reads the call, not the page, so it
// also finds what has not been drawn.

import { fill, h } from "../../lib/dom.js";
import { label, number } from "../../lib/format.js";
import { literal, matches } from "../../lib/text.js";
import { iconButton } from "../../ui/button.js";
import { input, select } from "../../ui/form.js";

const [MASKS, GAPS] = [":masks", ":gaps"];

export function finder(call, transcript) {
  const kinds = placesByKind(call);
  const name = (kind) => ({ [MASKS]: "Masked secrets", [GAPS]: "Gaps" })[kind] ?? label(kind);
  const options = Array.from(kinds, ([kind, places]) => [kind, `${name(kind)} (${number(places.length)})`]);
  const box = input("words", { type: "search", placeholder: "Find in this call", "aria-label": "Find in this call" });
  const menu = select("kind", [["", "Jump to…"], ...options], "", { "aria-label": "Jump to" });
  const tally = h("span.muted.small.nowrap", { role: "status" });
  const steps = h(
    "span.steps",
    { hidden: true },
    iconButton("back", "Previous", { small: true, onclick: () => go(at - 1) }),
    iconButton("forward", "Next", { small: true, onclick: () => go(at + 1) }),
  );
  let [places, at] = [[], 0];

  function go(to) {
    at = (to + places.length) % (places.length || 1);
    transcript.point(places[at]);
    steps.hidden = places.length === 0;
    const isSought = box.value.trim() || menu.value;
    fill(tally, places.length > 0 ? `${number(at + 1)} of ${number(places.length)}` : isSought && "Not found");
  }
  box.addEventListener("input", () => {
    [menu.value, places] = ["", placesOf(box.value.trim(), call)];
    go(0);
  });
  box.addEventListener("keydown", ({ key, shiftKey }) => key === "Enter" && go(at + (shiftKey ? -1 : 1)));
  menu.addEventListener("change", () => {
    [box.value, places] = ["", kinds.get(menu.value) ?? []];
    go(0);
  });
  return h("div.call-finder", h("h2", "Transcript"), tally, steps, box, menu);
}

function placesOf(words, call) {
  if (!words) return [];
  const pattern = new RegExp(literal(words), "giu");
  return call.turns.flatMap(({ text }, turn) => matches(text, pattern).map((span) => ({ ...span, turn })));
}

function placesByKind({ records, gaps }) {
  const gapped = [...new Set(gaps.flatMap((gap) => gap.turns))].sort((a, b) => a - b);
  const kinds = [
    [GAPS, gapped.map((turn) => ({ turn }))],
    [MASKS, records.filter((record) => record.secret)],
    ...[...Map.groupBy(records, (record) => record.type)].sort(([a], [b]) => a.localeCompare(b)),
  ];
  return new Map(kinds.filter(([, places]) => places.length > 0));
}
