// Files on their way in. They go on while other pages are looked at.

import { follow, isSettled, step } from "../../calls/progress.js";
import { Problem, upload } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { count, number, percent, sentence } from "../../lib/format.js";
import { callHref } from "../../lib/links.js";
import { can, session } from "../../lib/session.js";
import { badge, statusBadge } from "../../ui/badge.js";
import { button, iconButton, linkButton } from "../../ui/button.js";
import { progressBar } from "../../ui/layout.js";
import { explain } from "../../ui/states.js";

/** A browser has six connections to a server, and the pages need some. */
const [sending, following] = [atMost(2), atMost(2)];

const list = h("ul.card.ruled.uploads", { "aria-label": "Uploads" });
let owner;
let onChange = () => {};

/** @param {() => void} changed Told when there is news for the list of calls. */
export function uploadList(changed, signal) {
  if (owner !== session()) fill(list);
  owner = session();
  let timer;
  onChange = () => {
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || changed(), 300);
  };
  return list;
}

/** @param {Record<string, string>} details Fields of the form that goes with the file. */
export async function send(file, details) {
  const row = uploadRow(file.name);
  list.append(row.element);
  try {
    const results = await sending(() => post(file, details, row));
    const [taken, refused] = [results.filter((it) => !it.error), results.flatMap((it) => it.error ?? [])];
    if (taken.length === 0) throw new Problem(refused[0] ?? { detail: "the file holds no call" });
    onChange();
    row.working("Waiting its turn", 0.1);
    const ends = can("read") ? await following(() => watch(taken, row)) : taken;
    row.ended(...outcome(ends, refused), ends.length === 1 && can("read") && openButton(ends[0].id));
  } catch (error) {
    const again = (label, more) =>
      button(label, { small: true, onclick: () => (row.element.remove(), void send(file, { ...details, ...more })) });
    const canReplace = error.code === "conflict" && !details.replace;
    const remedy = canReplace ? again("Replace the stored call", { replace: true }) : again("Try again");
    const cause = canReplace ? "A call with this id is already here, with other words or details." : explain(error);
    row.ended(badge("Refused", "bad"), cause, ![400, 413, 422].includes(error.status) && remedy);
  }
  onChange();
}

/** @returns {Promise<object[]>} What became of each call in the file. */
async function post(file, details, row) {
  const form = new FormData();
  for (const [name, value] of Object.entries(details)) if (value) form.append(name, value);
  form.append("file", file);
  const route = session().limited ? "/v1/conversations" : "/v1/imports";
  const stay = (event) => event.preventDefault();
  addEventListener("beforeunload", stay);
  try {
    const lines = await upload(route, form, (share) => row.working(`Uploading, ${percent(share)}`, share));
    return lines.split("\n").flatMap((line) => (line.trim() ? JSON.parse(line) : []));
  } finally {
    removeEventListener("beforeunload", stay);
  }
}

async function watch(calls, row) {
  const ends = [];
  for (let call of calls) {
    const place = calls.length > 1 ? `Call ${number(ends.length + 1)} of ${number(calls.length)}: ` : "";
    for await (const progress of isSettled(call) && call.status !== "failed" ? [] : follow(call.id)) {
      const { name, share } = step(progress);
      row.working(place + name, (ends.length + share) / calls.length);
      call = { ...call, ...progress };
    }
    ends.push(call);
  }
  return ends;
}

/** A badge and a line. */
function outcome(ends, refused) {
  const having = (status) => ends.filter((call) => call.status === status).length;
  const worst = ["failed", "partial", "processing", "queued"].find(having) ?? "complete";
  const unchanged = ends.filter((call) => call.unchanged).length;
  const causes = [...ends.map((call) => call.error), ...refused.map((problem) => problem.detail)].filter(Boolean);
  const counts = [
    count(ends.length, "call"),
    unchanged > 0 && `${number(unchanged)} already here`,
    having("partial") > 0 && `${number(having("partial"))} with gaps`,
    having("failed") > 0 && `${number(having("failed"))} failed`,
    refused.length > 0 && `${number(refused.length)} refused`,
  ];
  const line = [counts.filter(Boolean).join(", "), ...causes.slice(0, 3)].map(sentence).join(" ");
  return [statusBadge(refused.length > 0 && worst === "complete" ? "partial" : worst), line];
}

function openButton(id) {
  return linkButton("Open the call", callHref(id), { small: true });
}

function uploadRow(name) {
  const [note, bar] = [h("p.muted.small", "Waiting to upload"), progressBar(name, 0)];
  const end = h("div.row", { role: "status" }, bar);
  const element = h("li", h("div", h("strong", h("bdi", name)), note), end);
  return {
    element,
    working(text, share) {
      [note.textContent, bar.value] = [text, share];
    },
    ended(mark, text, action) {
      note.textContent = text;
      fill(end, mark, action, iconButton("close", `Dismiss ${name}`, { small: true, onclick: () => element.remove() }));
    },
  };
}

/** Runs work in the order given, no more than `size` at once. */
function atMost(size) {
  const waiting = [];
  let free = size;
  return async (work) => {
    if (free-- <= 0) await new Promise((resolve) => waiting.push(resolve));
    try {
      return await work();
    } finally {
      free++;
      waiting.shift()?.();
    }
  };
}
