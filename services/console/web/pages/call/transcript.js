import { recordOf } from "../../calls/marked.js";
import { fill, h } from "../../lib/dom.js";
import { turnRow } from "./turn.js";

/** Turns in a block. One block is taller than any window. */
const BLOCK = 40;
/** A call of up to this many is drawn whole, so that the browser's own search finds everything. */
const SHORT = 400;
const GUESSED_TURN_REM = 4.5;

/** A call's turns. Those of a long call are drawn a block at a time, as they come near the window. */
export class Transcript {
  #call;
  #handlers;
  #records;
  #gaps;
  #blocks;
  /** The rows that have been drawn, by turn. */
  #rows = new Map();
  #pointed;
  #playing;

  /** @param {{signal: AbortSignal, onPlay?: (span: object) => void, onRecord: (record: object, at: Element) => void}} options */
  constructor(call, { signal, ...handlers }) {
    this.#call = call;
    this.#handlers = handlers;
    this.#records = Map.groupBy(call.records, (record) => record.turn);
    this.#gaps = Map.groupBy(
      call.gaps.flatMap((gap) => gap.turns.map((turn) => ({ ...gap, turn }))),
      (gap) => gap.turn,
    );
    this.#blocks = Array.from({ length: Math.ceil(call.turns.length / BLOCK) }, () =>
      h("div.block", { style: { "--guess": `${BLOCK * GUESSED_TURN_REM}rem` } }),
    );
    this.element = h("div.transcript", { onclick: (event) => this.#clicked(event) }, this.#blocks);

    const drawAll = () => this.#blocks.forEach((_, block) => this.#draw(block));
    if (call.turns.length <= SHORT) drawAll();
    this.#draw(0);
    const near = (entries) =>
      entries.forEach(({ isIntersecting, target }) => isIntersecting && this.#draw(this.#blocks.indexOf(target)));
    const observer = new IntersectionObserver(near, { rootMargin: "100% 0px" });
    this.#blocks.forEach((block) => observer.observe(block));
    signal.addEventListener("abort", () => observer.disconnect());
    addEventListener("beforeprint", drawAll, { signal });
    if (call.turns.length > SHORT) addEventListener("keydown", (event) => this.#pressed(event), { signal });
  }

  /** Marks a span, or a whole turn, and scrolls to it. @returns {HTMLElement} Its row. */
  point(span) {
    const before = this.#pointed;
    this.#pointed = span;
    if (before) this.#redraw(before.turn);
    if (!span) return;
    this.#reach(span.turn);
    const row = this.#redraw(span.turn);
    (row.querySelector(".found") ?? row).scrollIntoView({ block: "center" });
    return row;
  }

  /** Marks the turn that is being heard. The page follows it while the one before was in view, or if it has to. */
  playing(turn, { reveal }) {
    if (turn === this.#playing && !reveal) return;
    const last = this.#rows.get(this.#playing);
    last?.classList.remove("playing");
    this.#playing = turn;
    if (turn === undefined) return;
    const row = this.#reach(turn);
    row.classList.add("playing");
    if (reveal || (last && isInView(last))) row.scrollIntoView({ block: reveal ? "center" : "nearest" });
  }

  /** With the blocks on either side drawn too, nothing near the turn moves once it is scrolled to. */
  #reach(turn) {
    const block = Math.floor(turn / BLOCK);
    [block - 1, block, block + 1].forEach((near) => this.#draw(near));
    return this.#rows.get(turn);
  }

  #draw(block) {
    if (!this.#blocks[block] || this.#blocks[block].firstChild) return;
    const first = block * BLOCK;
    fill(
      this.#blocks[block],
      this.#call.turns.slice(first, first + BLOCK).map((_, at) => this.#row(first + at)),
    );
  }

  #redraw(turn) {
    this.#rows.get(turn).replaceWith(this.#row(turn));
    return this.#rows.get(turn);
  }

  #row(turn) {
    const row = turnRow(this.#call.turns[turn], turn, {
      ...this.#handlers,
      records: this.#records.get(turn) ?? [],
      gaps: this.#gaps.get(turn) ?? [],
      pointed: this.#pointed?.turn === turn ? this.#pointed : undefined,
    });
    row.classList.toggle("playing", turn === this.#playing);
    this.#rows.set(turn, row);
    return row;
  }

  /** The browser would glide to where the end was, before the blocks on the way took their true heights. */
  #pressed(event) {
    const { key, metaKey, shiftKey, target } = event;
    const isForEnd = !shiftKey && (key === "End" || (metaKey && key === "ArrowDown"));
    if (!isForEnd || event.defaultPrevented || hasOwnEnd(target)) return;
    event.preventDefault();
    this.#reach(this.#call.turns.length - 1);
    scrollTo({ top: document.documentElement.scrollHeight, behavior: "instant" });
  }

  #clicked({ target }) {
    const mark = target.closest("mark[data-type]");
    if (mark && getSelection().isCollapsed) this.#handlers.onRecord(recordOf(mark), mark);
  }
}

function hasOwnEnd(element) {
  const panel = element.closest(".beside");
  return element.closest("input, select, textarea, dialog") || (panel && panel.scrollHeight > panel.clientHeight);
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}
