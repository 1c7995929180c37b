// How far the work on a call has come.

import { path, Problem, request } from "../lib/api.js";

/** The steps that a person is told of, in order, by the stages that make them up. */
const STEPS = [
  ["Transcribing", ["audio.received", "piece.ready", "pieces.heard"]],
  ["Masking and finding records", ["turns.appended", "transcript.ready"]],
  ["Asking an LLM about doubts", ["residue.ready", "fallback.needed"]],
  ["Updating memory", ["records.ready", "records.settled"]],
  ["Indexing", []],
];

export const isSettled = ({ status }) => ["complete", "partial", "failed"].includes(status);

/** @returns {{name: string, share: number}} `share` counts steps, not time. */
export function step({ status, stage }) {
  if (status === "queued" || !stage) return { name: status === "open" ? "Live" : "Waiting its turn", share: 0.1 };
  const known = STEPS.findIndex(([, stages]) => stages.includes(stage));
  const index = known >= 0 ? known : STEPS.length - 1;
  return { name: STEPS[index][0], share: (index + 1) / (STEPS.length + 1) };
}

/** Gives each change, until the call is settled or the server ends the stream. */
export async function* follow(id, signal) {
  const response = await request("GET", path`/v1/conversations/${id}/events`, undefined, { signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read; !(read = await reader.read().catch(cutOff)).done;) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    for (const line of lines.filter((it) => it.startsWith("data:"))) {
      const told = JSON.parse(line.slice("data:".length));
      if (told.code) throw new Problem(told);
      yield told;
    }
  }
}

function cutOff(error) {
  if (error.name === "AbortError") throw error;
  throw new Problem({ status: 0, code: "unreachable", detail: "the connection to the server was lost" });
}
