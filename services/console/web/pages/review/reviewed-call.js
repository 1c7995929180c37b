import { sameSpan } from "../../calls/vocabulary.js";
import { api, path } from "../../lib/api.js";

export const sameRecord = (a, b) => a.type === b.type && a.topic === b.topic && sameSpan(a, b);

/** A call, with what people have decided about its records. */
export class ReviewedCall {
  static async load(id, signal) {
    const url = path`/v1/conversations/${id}`;
    const call = await api.get(url, { signal });
    return Object.assign(new ReviewedCall(), { call, review: await api.get(`${url}/review`, { signal }) });
  }

  /** @returns {"accepted" | "rejected" | undefined} */
  verdict(record) {
    const has = (records) => records.some((it) => sameRecord(it, record));
    return has(this.review.confirmed) ? "accepted" : has(this.review.rejected) ? "rejected" : undefined;
  }

  /** Those of a turn that stand now. */
  records(turn) {
    const inTurn = (record) => record.turn === turn;
    const unruled = this.call.records.filter((record) => inTurn(record) && !this.verdict(record));
    return [...unruled, ...this.review.confirmed.filter(inTurn)];
  }

  /** @returns {Promise<object[]>} The records that were added, as the server widened them. */
  async decide({ accept, reject, add, ...rest }) {
    const marked = (record) => {
      const { type, turn, start, end, topic } = record ?? {};
      return record ? [{ type, turn, start, end, topic }] : [];
    };
    const decisions = { accept: marked(accept), reject: marked(reject), add: marked(add), ...rest };
    this.review = await api.post(path`/v1/conversations/${this.call.id}/review`, decisions);
    const isAdded = (it) =>
      it.type === add.type &&
      it.topic === add.topic &&
      it.turn === add.turn &&
      it.start < add.end &&
      add.start < it.end;
    return add ? this.review.confirmed.filter(isAdded) : [];
  }
}
