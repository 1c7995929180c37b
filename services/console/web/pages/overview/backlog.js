// The calls that are not done: those on their way, and those that need another try.

import { api, path } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { count, number, sentence } from "../../lib/format.js";
import { callHref, href } from "../../lib/links.js";
import { statusBadge } from "../../ui/badge.js";
import { button, iconButton } from "../../ui/button.js";
import { card } from "../../ui/layout.js";
import { notice } from "../../ui/states.js";
import { toast } from "../../ui/toast.js";

const STATUSES = { queued: "Queued", processing: "Being read", open: "Live", partial: "With gaps", failed: "Failed" };
const RETRIED = ["failed", "partial"];
const MOST_SHOWN = 5;
const WAIT_S = 20;
/** The server counts no further. */
const MOST_COUNTED = 100_000;

export async function backlogCard(backlog, view) {
  const list = (status) => api.get("/v1/conversations", { query: { status, limit: MOST_SHOWN }, signal: view.signal });
  const lists = await Promise.all(RETRIED.filter((status) => backlog[status] > 0).map(list));
  const stuck = lists.flatMap((it) => it.conversations).slice(0, MOST_SHOWN);
  const figure = ([status, name]) =>
    h(
      "li",
      h(
        "a",
        { href: href(["calls"], { status }) },
        h("strong", `${number(backlog[status])}${backlog[status] >= MOST_COUNTED ? "+" : ""}`),
        " ",
        h("span.muted.small", name),
      ),
    );
  const others = backlog.failed + backlog.partial - stuck.length;
  const actions = iconButton("retry", "Count again", { small: true, onclick: view.refresh });
  return card(
    { title: "Backlog and failures", about: "As things stand now.", actions },
    h(
      "div.stack",
      h("ul.tally", Object.entries(STATUSES).map(figure)),
      stuck.length > 0
        ? h(
            "ul.stuck",
            stuck.map((call) => stuckCall(call, view)),
          )
        : notice("No call has failed.", "good"),
      others > 0 &&
        h(
          "p.muted.small",
          `And ${count(others, "other")}. `,
          h("code", "callmem retry --all"),
          " tries every one again.",
        ),
    ),
  );
}

function stuckCall({ id, status, error }, { signal, refresh }) {
  const state = h("span", statusBadge(status));
  async function retry() {
    await api.post(path`/v1/conversations/${id}/retry`);
    fill(state, statusBadge("processing"));
    const call = await api.get(path`/v1/conversations/${id}`, { query: { wait: WAIT_S }, signal });
    if (RETRIED.includes(call.status))
      toast(`${id} still cannot be finished. Mend the cause, then retry.`, { tone: "warn" });
    else toast(call.status === "complete" ? `${id} is complete.` : `${id} is being read again.`);
    await refresh();
  }
  return h(
    "li",
    h(
      "div",
      h("div.row", h("a.row-link", { href: callHref(id) }, id), state),
      h(
        "p.muted.small",
        error ? sentence(error) : "Part of it could not be done. The call's page shows what is missing.",
      ),
    ),
    button("Retry", { small: true, icon: "retry", scope: "ingest", "aria-label": `Retry ${id}`, onclick: retry }),
  );
}
