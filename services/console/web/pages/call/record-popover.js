// All that is known of one record, beside its words.

import { confidence, doubts, recordName, shape, TIERS, tone } from "../../calls/vocabulary.js";
import { timeOf } from "../../calls/playback.js";
import { fill, h } from "../../lib/dom.js";
import { label } from "../../lib/format.js";
import { href } from "../../lib/links.js";
import { badge } from "../../ui/badge.js";
import { button, linkButton } from "../../ui/button.js";
import { details } from "../../ui/layout.js";

const MARGIN = 8;

export function recordPopover(call, playFrom) {
  const element = h("div.popover", {
    popover: "auto",
    role: "dialog",
    "aria-label": "Record",
    tabindex: -1,
  });

  function show(record, anchor) {
    const canPlay = playFrom && timeOf(call.turns[record.turn]) !== undefined;
    const { turn, start, end, type } = record;
    const review = href(["review", "calls", call.id], { turn, start, end, type });
    const actions = [
      canPlay && button("Play from here", { small: true, icon: "play", onclick: () => playFrom(record) }),
      !record.secret && !call.note && linkButton("Review", review, { small: true, icon: "review" }),
    ].filter(Boolean);
    fill(
      element,
      h(
        "div.stack",
        h("div", badge(recordName(record), tone(record))),
        facts(record),
        record.secret &&
          h("p.muted", "The words were masked, and are not kept.", canPlay && " This turn is silent in the audio."),
        doubts(record).length > 0 && h("p.muted", doubts(record).join(" ")),
        actions.length > 0 && h("div.row", actions),
      ),
    );
    element.showPopover();
    place(element, anchor.getBoundingClientRect());
    element.focus({ preventScroll: true });
  }
  return { element, show };
}

function facts(record) {
  const { value, text, stance, fields = {} } = record;
  return details([
    (shape(record) === "entity" || value !== text) && ["Value", value && h("bdi", value)],
    ...Object.entries(fields).map(([name, given]) => [label(name), given === null ? "Not known" : String(given)]),
    stance && ["Whose", stance.owner === "customer" ? "The customer's" : "Someone else's"],
    stance && stance.mode !== "stated" && ["Said as", label(stance.mode)],
    stance?.qualifier && ["Kind", label(stance.qualifier)],
    ["Found by", TIERS[record.tier][1]],
    ["Tier", h("code", record.tier)],
    ["Pack", record.pack && h("code", record.pack)],
    record.tier !== "human" && ["Confidence", confidence(record)],
  ]);
}

/** Below its words, or above them if there is no room. */
function place(element, { left, top, bottom }) {
  const height = element.offsetHeight;
  const fitsBelow = bottom + MARGIN + height < innerHeight || top < height + MARGIN;
  element.style.setProperty("--left", `${left}px`);
  element.style.top = `${scrollY + (fitsBelow ? bottom + MARGIN : top - MARGIN - height)}px`;
}
