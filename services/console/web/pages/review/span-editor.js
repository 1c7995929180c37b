// Choosing a record's words and type, by keys, a pointer or a finger.

import { choices, TOPICS } from "../../calls/vocabulary.js";
import { fill, h, uniqueId } from "../../lib/dom.js";
import { cut, length, slice, words } from "../../lib/text.js";
import { button } from "../../ui/button.js";
import { field, form, select } from "../../ui/form.js";

/** @param {{record?: object, save: (record: object) => Promise<void>, cancel: () => void}} options Without a `record`, it makes a new one. */
export function spanEditor({ turn, text, record, types, save, cancel }) {
  const picker = wordPicker(text, record);
  const type = select("type", choices(types), record?.type);
  const topic = field("Topic", select("topic", choices(TOPICS), record?.topic ?? "other"));
  const showTopic = () => (topic.hidden = type.value !== "request");
  type.addEventListener("change", showTopic);
  showTopic();

  function submit(chosen) {
    const span = picker.span();
    return save({
      ...span,
      turn,
      text: slice(text, span),
      type: chosen.type,
      topic: topic.hidden ? undefined : chosen.topic,
    });
  }
  function onkeydown(event) {
    if (event.key === "Escape") cancel();
    if (event.key !== "Enter" || event.target.closest("button")) return;
    event.preventDefault();
    element.requestSubmit();
  }
  const element = form(
    { class: "stack tight span-editor", "aria-label": record ? "Fix the record" : "Add a record", submit, onkeydown },
    picker.elements,
    h(
      "div.filters",
      field("Type", type),
      topic,
      button(["Save", h("kbd", { "aria-hidden": true }, "↵")], { type: "submit", kind: "primary" }),
      button(["Cancel", h("kbd", { "aria-hidden": true }, "Esc")], { onclick: cancel }),
    ),
  );
  return element;
}

function wordPicker(text, record) {
  const all = words(text);
  let { start, end } = record ?? all[0] ?? { start: 0, end: 0 };
  /** The word that was pressed first, until the last has been. */
  let anchor = null;

  const edges = [...all, ...(record ? [record] : [])];
  let at = 0;
  const pieces = cut(text, edges).map((piece) => {
    const span = { start: at, end: (at += length(piece.text)) };
    const word = piece.spans.find((it) => it !== record);
    const element = h("span", { class: word && "word" }, piece.text);
    if (word) element.addEventListener("pointerdown", () => press(word));
    if (word) element.addEventListener("pointerenter", ({ buttons }) => buttons === 1 && anchor && reach(word));
    return { ...span, element };
  });

  const hint = h(
    "p.hint",
    { id: uniqueId() },
    "Choose the first word and then the last. ",
    h("span.by-keys", h("kbd", "←"), " ", h("kbd", "→"), " move the first, and with ", h("kbd", "Shift"), " the last."),
  );
  const told = h("p.unseen", { role: "status" });
  const element = h(
    "p.said.words",
    {
      tabindex: 0,
      role: "application",
      dir: "auto",
      "aria-label": "The record's words",
      "aria-describedby": hint.id,
      onkeydown,
      onpointerup,
    },
    pieces.map((piece) => piece.element),
  );

  function choose(from, to) {
    [start, end] = [from, to];
    for (const piece of pieces) piece.element.classList.toggle("chosen", start <= piece.start && piece.end <= end);
    fill(told, `Chosen: ${slice(text, { start, end })}`);
  }
  function press(word) {
    anchor ??= word;
    reach(word);
  }
  function reach(word) {
    choose(Math.min(anchor.start, word.start), Math.max(anchor.end, word.end));
  }
  function onpointerup() {
    if (anchor && (start !== anchor.start || end !== anchor.end)) anchor = null;
  }
  /** An edge that passes the other takes it along. */
  function onkeydown(event) {
    const isForward = { ArrowRight: true, ArrowLeft: false }[event.key];
    if (isForward === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [edge, now] = event.shiftKey ? ["end", end] : ["start", start];
    const word = isForward ? all.find((it) => it[edge] > now) : all.findLast((it) => it[edge] < now);
    if (word && event.shiftKey) choose(Math.min(start, word.start), word.end);
    else if (word) choose(word.start, Math.max(end, word.end));
  }

  choose(start, end);
  return { elements: [element, hint, told], span: () => ({ start, end }) };
}
