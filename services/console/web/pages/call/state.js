// What stands above a call that is unfinished, failed or has gaps.

import { follow, isSettled, step } from "../../calls/progress.js";
import { api, path } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { count, sentence } from "../../lib/format.js";
import { button } from "../../ui/button.js";
import { explain, notice } from "../../ui/states.js";

export function stateNotices(call, view) {
  if (!isSettled(call)) return progressNotice(call, view);
  const retry = button("Retry", {
    small: true,
    icon: "retry",
    scope: "ingest",
    onclick: () => api.post(path`/v1/conversations/${call.id}/retry`).then(view.reload),
  });
  if (call.status === "failed")
    return notice([h("strong", "This call failed. "), sentence(call.error ?? "")], "bad", retry);
  if (call.gaps.length === 0) return null;

  const reasons = Array.from(
    Map.groupBy(call.gaps, (gap) => gap.reason),
    ([reason, gaps]) => {
      const turns = new Set(gaps.flatMap((gap) => gap.turns));
      return h("p", sentence(reason), turns.size > 0 && ` That affects ${count(turns.size, "turn")}, marked below.`);
    },
  );
  return notice([h("strong", "This call has gaps, so records may be missing."), reasons], "warn", retry);
}

/** Draws the page again whenever there is more to read. */
function progressNotice(call, { signal, reload }) {
  const live = "This call is still going on. Numbers that may prove to be secrets are held back until it ends.";
  const line = h("span", { role: "status" }, call.live ? live : "Working on this call.");
  async function watch() {
    for await (const progress of follow(call.id, signal)) {
      if (call.live ? progress.revision !== call.revision && progress.status === "open" : isSettled(progress)) break;
      if (!call.live) fill(line, `Working on this call: ${step(progress).name.toLowerCase()}.`);
    }
    await reload();
  }
  watch().catch((error) => fill(line, `${explain(error)} Reload the page to see how far this call has come.`));
  return notice(line);
}
