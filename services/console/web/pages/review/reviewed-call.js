import { sameSpan } from "../../calls/vocabulary.js";
import { api, path } from "../../lib/api.js";

const sameKind = (a, b) => a.type === b.type && a.topic === b.topic;
export const sameRecord = (a, b) => sameKind(a, b) && sameSpan(a, b);
/** A call keeps only one of two such. */
const areRivals = (a, b) => sameKind(a, b) && a.turn === b.turn && a.start < b.end && b.start < a.end;

/** A call, with what people have decided about its records. */
export class ReviewedCall {
  static async load(id, signal) {
    const url = path`/v1/conversations/${id}`;
    const call = await api.get(url, { signal });
    return Object.assign(new ReviewedCall(), { call, review: await api.get(`${url}/review`, { signal }) });
  }

  /** @returns {"accepted" | "rejected" | "replaced" | undefined} */
  verdict(record) {
    const has = (records) => records.some((it) => sameRecord(it, record));
    if (has(this.review.confirmed)) return "accepted";
    if (has(this.review.rejected)) return "rejected";
    return this.review.confirmed.some((it) => areRivals(it, record)) ? "replaced" : undefined;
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

    return add ? this.review.confirmed.filter((it) => areRivals(it, add)) : [];
  }
}
