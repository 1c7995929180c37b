import { path } from "../lib/api.js";
import { length } from "../lib/text.js";
import { h } from "../lib/dom.js";
import { toast } from "../ui/toast.js";

/** Words have no times of their own, so a span's is a guess, and playing starts this long before it. */
const LEAD_S = 1.5;

/** A call's kept audio. The browser asks only for the ranges that it plays. */
export function audioOf(call, signal) {
  const audio = h("audio", { preload: "metadata", src: path`/v1/conversations/${call.id}/audio` });
  signal.addEventListener("abort", () => {
    audio.removeAttribute("src");
    audio.load();
  });
  return audio;
}

/** When to start playing so as to hear a turn from its character `start`; undefined if the turn has no time. */
export function timeOf(turn, start = 0) {
  if (typeof turn.start_s !== "number") return undefined;
  const lasts = (turn.end_s ?? turn.start_s) - turn.start_s;
  return turn.start_s + Math.max(0, (lasts * start) / (length(turn.text) || 1) - LEAD_S);
}

export function play(audio, from) {
  if (from !== undefined) audio.currentTime = from;
  // A load that failed once, say while the network was down, stays failed until it is begun again.
  if (audio.error) audio.load();
  audio.play().catch((error) => {
    if (error.name !== "AbortError") toast("The audio could not be played. Reload the page.", { tone: "bad" });
  });
}
