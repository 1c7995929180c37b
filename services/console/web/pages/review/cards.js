// Beside the desk: what is decided of the call as a whole, and the keys.

import { h } from "../../lib/dom.js";
import { label } from "../../lib/format.js";
import { href } from "../../lib/links.js";
import { badge } from "../../ui/badge.js";
import { linkButton } from "../../ui/button.js";
import { ask } from "../../ui/dialog.js";
import { checkbox } from "../../ui/form.js";
import { card } from "../../ui/layout.js";

const KEYS = [
  ["A", "Accept the record"],
  ["R", "Reject it"],
  ["F", "Fix its words or type"],
  ["N", "Add one that was missed"],
  ["J K", "Go on, or back to change your mind"],
  ["P", "Play it, if the audio is kept"],
];

/** @param {{key: Function, changed: () => void}} options `key` makes a button that has a key. */
export function callCard(reviewed, types, { isWholeCall, key, changed }) {
  const { reference, complete } = reviewed.review;
  const toggle = () => reviewed.decide({ reference: !reference }).then(changed);
  const write = { scope: "write", small: true };
  const whole = isWholeCall
    ? key("C", "Mark types as checked", () => markChecked(reviewed, types).then(changed), write)
    : linkButton("Review the whole call", href(["review", "calls", reviewed.call.id]), { small: true });
  return card(
    {
      title: "This call",
      class: "small",
      actions: reference && badge("In the reference set", "good", { class: "dotted" }),
    },
    h(
      "div.stack",
      h(
        "div.part",
        h("p.muted", "A call in the reference set tests models, and is never trained on."),
        h("div", key("S", reference ? "Take out of the reference set" : "Put in the reference set", toggle, write)),
      ),
      h(
        "div.part",
        h(
          "p.muted",
          complete.length > 0 ? "Checked throughout:" : "It tests only the types that were checked in every turn.",
        ),
        complete.length > 0 &&
          h(
            "div.row.tight",
            complete.map((type) => badge(label(type))),
          ),
        h("div", whole),
      ),
    ),
  );
}

function markChecked(reviewed, types) {
  const box = (type) => {
    const isDone = reviewed.review.complete.includes(type);
    return checkbox(type, label(type), { checked: isDone, disabled: isDone });
  };
  const boxes = h("div.grid.types", types.map(box));
  const tickAll = ({ target }) =>
    boxes.querySelectorAll("input:enabled").forEach((it) => (it.checked = target.checked));
  return ask(
    {
      title: "Which types did you check?",
      action: "Mark as checked",
      wide: true,
      submit: (ticked) => reviewed.decide({ complete: Object.keys(ticked) }),
    },
    h(
      "p.muted",
      "Their records that you did not reject are accepted, and no model will add more. This cannot be undone.",
    ),
    checkbox(null, h("strong", "Every type"), { onchange: tickAll }),
    boxes,
  );
}

export function keysCard() {
  const line = ([keys, what]) => [
    h(
      "dt.row.tight",
      keys.split(" ").map((it) => h("kbd", it)),
    ),
    h("dd", what),
  ];
  return card({ title: "Keys", class: "small keys" }, h("dl.details", KEYS.map(line)));
}
