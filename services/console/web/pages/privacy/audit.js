// Who read and changed what.

import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { count, label, moment, sentence } from "../../lib/format.js";
import { session } from "../../lib/session.js";
import { badge } from "../../ui/badge.js";
import { button } from "../../ui/button.js";
import { field, form, input } from "../../ui/form.js";
import { card } from "../../ui/layout.js";
import { emptyState, notice, region } from "../../ui/states.js";
import { pagedTable } from "../../ui/table.js";
import { privacyPage } from "./section.js";

const PAGE_SIZE = 50;
const ACTORS = { "admin-key": "The admin key", "command-line": "The command line", callmem: "callmem itself" };
const OUTCOMES = { done: "good", denied: "bad", failed: "bad", refused: "warn" };
const SIGNING_IN = {
  "GET /console/enter": "Sign in with a link",
  "GET /console/oidc": "Sign in with the organisation",
};

export default function auditPage({ signal }) {
  return privacyPage({ name: "audit", scope: "admin" }, () => {
    let customer;
    let names;
    async function load(cursor) {
      const page = await api.get("/v1/audit", {
        query: { customer, cursor, newest_first: true, limit: PAGE_SIZE },
        signal,
      });
      return { rows: page.entries, cursor: page.cursor };
    }
    const entries = region(async () => {
      names ??= await fetchNames(signal);
      const none = emptyState(
        "No entries",
        customer ? "Ids must match exactly." : "Reads and changes will appear here.",
      );
      return pagedTable("The audit log, the newest first", columns(names), load, none);
    });
    const verdict = h("div.verdict", { role: "status" });
    const verify = async () => fill(verdict, describe(await api.get("/v1/audit/verify", { signal })));
    function submit(values) {
      customer = values.customer;
      return entries.refresh();
    }
    return [
      h(
        "div.row.spread.audit-tools",
        form(
          { class: "filters", submit },
          field("About the customer with this id", input("customer")),
          button("Filter", { type: "submit" }),
        ),
        button("Verify the log", { icon: "privacy", onclick: verify }),
      ),
      verdict,
      card(
        {
          title: "Entries",
          about: "The log holds no name, id or words, only keyed hashes, so it outlasts an erasure.",
          flush: true,
        },
        entries,
      ),
    ];
  });
}

/** What people call the keys and the routes. */
async function fetchNames(signal) {
  const [{ keys }, { paths }] = await Promise.all([
    api.get("/v1/keys", { signal }),
    api.get("/openapi.json", { signal }),
  ]);
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { summary }]) => [`${method.toUpperCase()} ${path}`, summary]),
  );
  const own = [session().actor, session().name];
  return {
    actors: new Map([
      own,
      ...Object.entries(ACTORS),
      ...keys.filter(({ name }) => name).map(({ id, name }) => [id, name]),
    ]),
    operations: new Map([...operations, ...Object.entries(SIGNING_IN)]),
  };
}

function columns({ actors, operations }) {
  const hash = (name, value) => value && h("p.nowrap", { title: value }, `${name} `, h("code", value.slice(0, 8)));
  function what({ operation }) {
    // The id of any key that it made or revoked follows the route.
    const [method, path, object] = operation.split(" ");
    const summary = operations.get(`${method} ${path}`);
    return h("span", { title: operation }, summary ? [summary, object && [" ", h("code", object)]] : label(operation));
  }
  return [
    { name: "When", cell: ({ at }) => h("time.nowrap", { title: at }, moment(at)) },
    {
      name: "Who",
      cell: ({ actor }) => h("span", { title: actor }, actors.get(actor) ?? h("code", actor.slice(0, 18))),
    },
    { name: "Action", cell: ({ action }) => badge(label(action), action === "read" ? "neutral" : "accent") },
    { name: "What", cell: what },
    { name: "About", cell: (it) => h("div.muted.small", hash("Customer", it.customer), hash("Call", it.conversation)) },
    { name: "Outcome", cell: ({ outcome }) => badge(label(outcome), OUTCOMES[outcome], { class: "dotted" }) },
  ];
}

function describe({ ok, entries, head, fault }) {
  if (!ok)
    return notice(
      [h("strong", "The log has been tampered with. "), sentence(fault), " Tell whoever runs this server."],
      "bad",
    );
  const keep = head && h("p.small", "Keep its head elsewhere, to check against later: ", h("code", head));
  return notice(
    [
      h(
        "p",
        h("strong", "The log is whole."),
        ` None of its ${count(entries, "entry", "entries")} has been changed or removed.`,
      ),
      keep,
    ],
    "good",
  );
}
