// What a reviewer is shown, one thing at a time.

import { api } from "../../lib/api.js";
import { ReviewedCall, sameRecord } from "./reviewed-call.js";

/** @typedef {{conversation: string, turn: number, record?: object}} Step */

class Steps {
  /** @type {Step[]} */
  list = [];
  at = 0;
  /** Adds to the list, while there may be more. */
  more = null;
  /** @type {ReviewedCall | undefined} Set if these are all the turns of one call. */
  wholeCall;
  #signal;
  #open;

  constructor(signal) {
    this.#signal = signal;
  }

  /** Moves to a step, or one past the last. @returns {Promise<{step?: Step, reviewed?: ReviewedCall}>} */
  async go(to) {
    while (to >= this.list.length && this.more) await this.more();
    const at = Math.max(0, Math.min(to, this.list.length));
    const step = this.list[at];
    try {
      const reviewed = step && (await this.open(step.conversation));
      this.at = at;
      return { step, reviewed };
    } catch (error) {
      if (error.status !== 404) throw error;
      // It has been erased since it was listed.
      this.list = this.list.filter((it) => it.conversation !== step.conversation);
      return this.go(at);
    }
  }

  async open(conversation) {
    if (this.#open?.call.id !== conversation) this.#open = await ReviewedCall.load(conversation, this.#signal);
    return this.#open;
  }

  /** Puts records that a person made before the present step, so that going back shows them. */
  insert(records) {
    const { conversation, turn } = this.list[this.at];
    const isListed = (record) =>
      this.list.some((it) => it.conversation === conversation && it.record && sameRecord(it.record, record));
    const added = records.filter((record) => !isListed(record)).map((record) => ({ conversation, turn, record }));
    this.list.splice(this.at, 0, ...added);
    this.at += added.length;
  }
}

export function doubtfulRecords(type, signal) {
  const steps = new Steps(signal);
  let cursor;
  steps.more = async () => {
    const page = await api.get("/v1/reviews", { query: { type, cursor }, signal });
    for (const { conversation, turn, records } of page.turns) {
      steps.list.push(...records.map((record) => ({ conversation, turn, record })));
    }
    cursor = page.cursor;
    if (!cursor) steps.more = null;
  };
  return steps;
}

/** Begins at the record or turn that `query` names. Secrets are not reviewed. */
export async function wholeCall(conversation, query, signal) {
  const steps = new Steps(signal);
  steps.wholeCall = await steps.open(conversation);
  const { call, review } = steps.wholeCall;
  const records = [...call.records.filter((record) => !record.secret), ...review.rejected];
  const byTurn = Map.groupBy(
    records.sort((a, b) => a.start - b.start),
    (record) => record.turn,
  );
  steps.list = call.turns.flatMap((_, turn) =>
    (byTurn.get(turn) ?? [undefined]).map((record) => ({ conversation, turn, record })),
  );

  const fits = (names) =>
    steps.list.findIndex(({ turn, record }) =>
      names.every((name) => String({ turn, ...record }[name]) === query.get(name)),
    );
  steps.at = [fits(["turn", "start", "end", "type"]), fits(["turn"])].find((at) => at >= 0) ?? 0;
  return steps;
}
