// One call: its words with their records, its summary, and its sound.

import { audioOf, play, timeOf } from "../calls/playback.js";
import { api, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { setQuery } from "../lib/links.js";
import { card } from "../ui/layout.js";
import { emptyState, notice } from "../ui/states.js";
import { finder } from "./call/finder.js";
import { callHeader } from "./call/header.js";
import { player } from "./call/player.js";
import { recordPopover } from "./call/record-popover.js";
import { stateNotices } from "./call/state.js";
import { detailsCard, summaryCard } from "./call/summary.js";
import { Transcript } from "./call/transcript.js";

export default async function callPage(view) {
  const { params, query, signal } = view;
  const call = await api.get(path`/v1/conversations/${params.id}`, { signal });
  const audio = call.audio && audioOf(call, signal);
  const playFrom = audio && (({ turn, start }) => play(audio, timeOf(call.turns[turn], start)));
  const popover = recordPopover(call, playFrom);
  const transcript = new Transcript(call, { signal, onPlay: playFrom, onRecord: popover.show });

  /** Shows the words, and has the player ready at them. */
  function jump(span) {
    setQuery({ turn: span.turn, start: span.start, end: span.end });
    transcript.point(span).focus({ preventScroll: true });
    const time = timeOf(call.turns[span.turn], span.start);
    if (audio && time !== undefined) audio.currentTime = time;
  }

  const linked = linkedSpan(query);
  const isLost = linked && !call.turns[linked.turn];
  if (linked && !isLost) view.onShown(() => jump(linked));

  const words =
    call.turns.length > 0
      ? [finder(call, transcript), transcript.element, audio && player(call, audio, transcript)]
      : emptyState(
          "No words to show",
          call.status === "failed" ? "The call could not be read." : "They appear here once they are masked.",
        );
  return [
    callHeader(call, view.reload),
    stateNotices(call, view),
    isLost &&
      notice("The link points at a turn that this call does not have. The call may have been replaced.", "warn"),
    h(
      "div.columns.call",
      h("div.stack.beside", summaryCard(call, jump), detailsCard(call)),
      card({ "aria-label": "Transcript", flush: true }, words),
    ),
    popover.element,
  ];
}

function linkedSpan(query) {
  const whole = (name) => (/^\d+$/.test(query.get(name)) ? Number(query.get(name)) : undefined);
  return query.has("turn") ? { turn: whole("turn"), start: whole("start"), end: whole("end") } : null;
}
