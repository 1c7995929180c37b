// A turn's words, with its records and masks marked where they were said.

import { h } from "../lib/dom.js";
import { cut, matches } from "../lib/text.js";
import { recordName, shape, tone } from "./vocabulary.js";

/** Underlines that can be told apart between two lines of text. Any more share the last. */
const LANES = 3;
const STARS = /\*{3,}/gu;
/** From the outside in. */
const NESTING = ["clause", "found", "entity", "secret"];

const records = new WeakMap();

/** The record that a mark stands for. */
export const recordOf = (mark) => records.get(mark);

/**
 * A record that others overlap is in several pieces, each inside the marks of all that cover it.
 *
 * @param {import("../lib/text.js").Span[]} [found] What a link or a search points at.
 * @returns {Node[]}
 */
export function markedText(text, ofTurn, found = []) {
  const layers = [
    ...withLanes(ofTurn.map((record) => ({ ...record, record, shape: shape(record) }))),
    ...found.map((span) => ({ ...span, shape: "found" })),
    ...unexplainedStars(text, ofTurn).map((span) => ({ ...span, shape: "secret" })),
  ];
  const innermostFirst = (a, b) => NESTING.indexOf(b.shape) - NESTING.indexOf(a.shape);
  return cut(text, layers).map((piece) => piece.spans.sort(innermostFirst).reduce(wrap, new Text(piece.text)));
}

function wrap(inner, { record, shape, lane }) {
  const attributes = record
    ? { "data-type": record.type, "data-tone": tone(record), title: recordName(record) }
    : { title: shape === "secret" && "Masked", "data-tone": "neutral" };
  const mark = h(`mark.${shape}`, { ...attributes, style: shape === "clause" && { "--lane": lane } }, inner);
  if (record) records.set(mark, record);
  return mark;
}

/** Gives clauses that overlap an underline each. */
function withLanes(layers) {
  const ends = [];
  for (const layer of layers.filter((it) => it.shape === "clause").sort((a, b) => a.start - b.start)) {
    const free = ends.findIndex((end) => end <= layer.start);
    layer.lane = free >= 0 ? free : Math.min(ends.length, LANES - 1);
    ends[layer.lane] = layer.end;
  }
  return layers;
}

/** What a live call holds back has no record, and neither has a search hit. */
function unexplainedStars(text, ofTurn) {
  const secrets = ofTurn.filter((record) => record.secret);
  return matches(text, STARS).filter((run) => !secrets.some(({ start, end }) => start < run.end && run.start < end));
}
