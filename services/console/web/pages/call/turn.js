import { markedText, recordOf } from "../../calls/marked.js";
import { provenance, recordName, shape, speaker, tone } from "../../calls/vocabulary.js";
import { h } from "../../lib/dom.js";
import { clock, count, label } from "../../lib/format.js";
import { icon } from "../../ui/icons.js";

/** Who spoke and when, what they said, and under it a tag for each record. */
export function turnRow(turn, number, { records, gaps, pointed, onPlay, onRecord }) {
  const found = pointed?.end > pointed?.start ? [pointed] : [];
  const said = h("p.said", { dir: "auto" }, markedText(turn.text, records, found));
  const tags = records.map((record) => tag(record, said, onRecord));
  return h(
    "div.turn",
    { "data-turn": number, "data-role": turn.role, class: pointed && "pointed", tabindex: pointed && -1 },
    h(
      "div.speaker",
      h("span.clip", { title: whoSpoke(turn) }, speaker(turn)),
      time(turn, onPlay && (() => onPlay({ turn: number }))),
    ),
    h("div", said, tags.length > 0 && h("div.tags", tags), gaps.length > 0 && gapLine(gaps)),
  );
}

function gapLine(gaps) {
  const tasks = [...new Set(gaps.flatMap((gap) => gap.tasks))];
  const what = tasks.length > 4 ? count(tasks.length, "type") : tasks.map(label).join(", ");
  const title = gaps.map((gap) => gap.reason).join("; ");
  return h("p.gap", { title }, icon("alert"), "Gap: records may be missing", what && ` (${what})`);
}

function whoSpoke({ speaker: name, role, role_inferred }) {
  return [name, role_inferred ? `taken to be the ${role}` : role].filter(Boolean).join(", ");
}

function time({ start_s }, onclick) {
  if (typeof start_s !== "number") return null;
  if (!onclick) return h("span.at", clock(start_s));
  const name = `Play from ${clock(start_s)}`;
  return h("button.at", { type: "button", onclick, "aria-label": name }, icon("play"), clock(start_s));
}

/** Pointing at it lights up its words, which tells overlapping records apart. */
function tag(record, said, onRecord) {
  const light = (isLit) => () => {
    for (const mark of said.querySelectorAll("mark")) mark.classList.toggle("lit", isLit && recordOf(mark) === record);
  };
  const element = h(
    `button.tag.${shape(record)}`,
    {
      type: "button",
      "data-tone": tone(record),
      "aria-haspopup": "dialog",
      onclick: () => onRecord(record, element),
      onpointerenter: light(true),
      onpointerleave: light(false),
      onfocus: light(true),
      onblur: light(false),
    },
    record.secret && icon("lock"),
    h("span.name", recordName(record), record.secret && ", masked", record.unsettled.includes("type") && "?"),
    " ",
    h("span.how", provenance(record)),
  );
  return element;
}
