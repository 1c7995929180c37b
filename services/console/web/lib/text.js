// The API counts Unicode code points, and JavaScript UTF-16 units. Everything here counts as the API does.

/** @typedef {{start: number, end: number}} Span */

export const length = (text) => Array.from(text).length;

export function slice(text, { start, end }) {
  return Array.from(text).slice(start, end).join("");
}

/**
 * Cuts text wherever a span begins or ends.
 *
 * @template {Span} T
 * @param {T[]} spans In any order. They may overlap.
 * @returns {{text: string, spans: T[]}[]} The pieces in order, each with the spans that cover it.
 */
export function cut(text, spans) {
  const points = Array.from(text);
  const edges = new Set([0, points.length, ...spans.flatMap(({ start, end }) => [start, end])]);
  const cuts = [...edges].filter((edge) => edge >= 0 && edge <= points.length).sort((a, b) => a - b);
  const waiting = spans.toSorted((a, b) => b.start - a.start);
  let open = [];
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    while (waiting.length > 0 && waiting.at(-1).start <= start) open.push(waiting.pop());
    open = open.filter((span) => span.end > start);
    return { text: points.slice(start, end).join(""), spans: [...open] };
  });
}

/** The words of a text in any script, with the signs that belong to amounts and numbers. @returns {Span[]} */
export function words(text) {
  const pieces = Array.from(new Intl.Segmenter("en", { granularity: "word" }).segment(text), (it) => it.segment);
  return placed(pieces).filter((_, index) => /[\p{L}\p{N}\p{Sc}+%]/u.test(pieces[index]));
}

/** Where `pattern`, which must have the flags `gu`, matches. @returns {Span[]} */
export function matches(text, pattern) {
  let [units, points] = [0, 0];
  return Array.from(text.matchAll(pattern), (match) => {
    const start = points + length(text.slice(units, match.index));
    [units, points] = [match.index + match[0].length, start + length(match[0])];
    return { start, end: points };
  });
}

/** Text as a pattern that matches just that. */
export function literal(text) {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

function placed(pieces) {
  let end = 0;
  return pieces.map((piece) => ({ start: end, end: (end += length(piece)) }));
}
