// The bar under a transcript: play, and a map of who spoke when to seek in.

import { play } from "../../calls/playback.js";
import { fill, h, svg } from "../../lib/dom.js";
import { clock } from "../../lib/format.js";
import { iconButton } from "../../ui/button.js";
import { select } from "../../ui/form.js";
import { icon } from "../../ui/icons.js";

const SPEEDS = ["0.75", "1", "1.25", "1.5", "2"];
const STEP_S = 5;

export function player(call, audio, transcript) {
  const { seconds } = call.audio;
  const timed = call.turns.map((turn, number) => ({ ...turn, number })).filter((it) => typeof it.start_s === "number");
  timed.sort((a, b) => a.start_s - b.start_s);
  const silenced = new Set(call.records.filter((record) => record.secret).map((record) => record.turn));

  const toggle = iconButton("play", "Play", {
    kind: "primary",
    onclick: () => (audio.paused ? play(audio) : audio.pause()),
  });
  const now = h("span.at");
  const slider = h("input", { type: "range", min: 0, max: seconds, step: "any", value: 0, "aria-label": "Position" });
  const speed = select(
    "speed",
    SPEEDS.map((rate) => [rate, `${rate}×`]),
    "1",
    { "aria-label": "Speed" },
  );

  function show({ reveal = false } = {}) {
    const time = audio.currentTime;
    slider.value = time;
    slider.ariaValueText = `${clock(time)} of ${clock(seconds)}`;
    fill(now, h("strong", clock(time)), ` / ${clock(seconds)}`);
    // The browser rounds the time that it is given.
    const heard = timed.findLast((turn) => turn.start_s <= time + 0.01);
    if (reveal || !audio.paused) transcript.playing(heard?.number, { reveal });
  }
  function seek(time) {
    audio.currentTime = Math.max(0, Math.min(time, seconds));
    show({ reveal: true });
  }
  function showToggle() {
    toggle.ariaLabel = toggle.title = audio.paused ? "Play" : "Pause";
    fill(toggle, icon(audio.paused ? "play" : "pause"));
  }

  for (const type of ["timeupdate", "seeking", "loadedmetadata"]) audio.addEventListener(type, () => show());
  for (const type of ["play", "pause"]) audio.addEventListener(type, showToggle);
  speed.addEventListener("change", () => (audio.playbackRate = Number(speed.value)));
  slider.addEventListener("input", () => seek(slider.valueAsNumber));
  slider.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    seek(audio.currentTime + direction * STEP_S);
  });
  show();

  const track = h("div.track", talkMap(timed, silenced, seconds), slider);
  return h("div.player", { role: "group", "aria-label": "Player" }, audio, toggle, now, track, speed);
}

/** The agent above and the customer below, each as one path however long the call. */
function talkMap(timed, silenced, seconds) {
  const lanes = Map.groupBy(timed, (turn) => (silenced.has(turn.number) ? "silenced" : turn.role));
  const stroke = ({ start_s, end_s, role }) => `M${start_s} ${role === "agent" ? 6 : 14}H${end_s ?? start_s}`;
  return svg(
    "svg",
    { viewBox: `0 0 ${seconds} 20`, preserveAspectRatio: "none", "aria-hidden": true },
    Array.from(lanes, ([role, turns]) => svg("path", { "data-role": role, d: turns.map(stroke).join("") })),
  );
}
