// Shows one record at a time, and takes a decision on it from a key or a button.

import { audioOf, play, timeOf } from "../../calls/playback.js";
import { recordName } from "../../calls/vocabulary.js";
import { fill, h } from "../../lib/dom.js";
import { count, number } from "../../lib/format.js";
import { can, whyNot } from "../../lib/session.js";
import { button } from "../../ui/button.js";
import { notice } from "../../ui/states.js";
import { callCard, keysCard } from "./cards.js";
import { spanEditor } from "./span-editor.js";
import { endView, stepAloud, stepView } from "./step-view.js";

/** @param {string[]} types What a record can be made. */
export async function reviewDesk(steps, types, { signal, onShown }) {
  const stage = h("section.card.desk", { tabindex: -1, "aria-label": "The record in hand" });
  const side = h("div.stack");
  const last = h("p.muted.small.last-decision", { role: "status" });
  const aloud = h("p.unseen", { role: "status" });
  const element = h("div.columns.review", h("div.stack.tight", stage, last, aloud), side);
  let step, reviewed, audio;
  let decided = 0;
  let isBusy = false;

  async function go(to) {
    audio?.pause();
    const before = reviewed;
    ({ step, reviewed } = await steps.go(to));
    if (reviewed !== before) audio = reviewed?.call.audio && audioOf(reviewed.call, signal);
    draw();
  }

  function draw() {
    const moves = [
      key("K", "Back", () => go(steps.at - 1), { kind: "quiet", disabled: steps.at === 0 }),
      step &&
        key("J", step.record && !reviewed.verdict(step.record) ? "Skip" : "Next", () => go(steps.at + 1), {
          kind: "quiet",
        }),
    ];
    const place = `${number(steps.at + 1)} of ${number(steps.list.length)}${steps.more ? "+" : ""}`;
    fill(stage, step ? stepView(step, reviewed, place, footer(decisions(), moves)) : endView(steps, decided, moves));
    fill(aloud, step ? stepAloud(step, reviewed) : "That was the last.");
    drawSide();
    reveal();
  }

  /** A turn can be longer than the window. */
  function reveal() {
    stage.focus({ preventScroll: true });
    stage.querySelector(".found")?.scrollIntoView({ block: "nearest" });
  }

  function drawSide() {
    // Past the end of a whole call is just when one says that it has been checked.
    const inHand = step ? reviewed : steps.wholeCall;
    fill(
      side,
      inHand && callCard(inHand, types, { isWholeCall: Boolean(steps.wholeCall), key, changed: draw }),
      keysCard(),
    );
  }

  function decisions() {
    const { record, turn } = step;
    const time = audio ? timeOf(reviewed.call.turns[turn], record?.start) : undefined;
    const write = { scope: "write" };
    const isOpen = record && reviewed.verdict(record) !== "replaced";
    return [
      isOpen && key("A", "Accept", () => decide({ accept: record }, "Accepted", record), { ...write, kind: "primary" }),
      isOpen && key("R", "Reject", () => decide({ reject: record }, "Rejected", record), write),
      isOpen && key("F", "Fix", () => edit(record), write),
      key("N", "Add", () => edit(), write),
      time !== undefined && key("P", "Play", () => (audio.paused ? play(audio, time) : audio.pause())),
    ];
  }

  /** Adding leaves the record in hand still to be decided. */
  async function decide(decision, verb, record) {
    steps.insert(await reviewed.decide(decision));
    decided += 1;
    fill(
      last,
      `${verb} “${record.text}” as ${recordName(record).toLowerCase()}. ${count(decided, "decision")} so far.`,
    );
    await go(decision.accept || decision.reject ? steps.at + 1 : steps.at);
  }

  function edit(record) {
    const save = (add) => decide({ reject: record, add }, record ? "Fixed" : "Added", add);
    const editor = spanEditor({
      turn: step.turn,
      text: reviewed.call.turns[step.turn].text,
      record,
      types,
      save,
      cancel: draw,
    });
    stage.querySelector(".in-hand").replaceWith(editor);
    stage.querySelector("footer").remove();
    editor.querySelector(".words").focus();
  }

  /** One thing at a time: a key pressed before the next record shows is not meant for it. */
  function key(letter, label, act, options) {
    async function onclick() {
      if (isBusy) return;
      isBusy = true;
      try {
        await act();
      } finally {
        isBusy = false;
      }
    }
    return button([label, h("kbd", { "aria-hidden": true }, letter)], {
      ...options,
      "aria-keyshortcuts": letter,
      onclick,
    });
  }

  function pressed(event) {
    const isTyping = event.target.closest("form, dialog, select, input:not([type=radio], [type=checkbox])");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !/^[a-z]$/i.test(event.key)) return;
    if (event.repeat && !/[jk]/i.test(event.key)) return;
    const control = element.querySelector(`[aria-keyshortcuts=${event.key.toUpperCase()}]`);
    if (control) event.preventDefault();
    control?.click();
  }

  await go(steps.at);
  addEventListener("keydown", pressed, { signal });
  onShown(reveal);
  return [!can("write") && notice(`You can look, but not decide. ${whyNot("write")}`), element];
}

function footer(decisions, moves) {
  return h("footer.row.spread", h("div.row", decisions), h("div.row.tight", moves));
}
