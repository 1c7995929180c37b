// The API's names for what is in a call, and the words and colours in which the console shows them.

import { api } from "../lib/api.js";
import { day, label, percent } from "../lib/format.js";
import { session } from "../lib/session.js";

export const ENTITIES = "person_name phone email address reference money date time place organization product".split(
  " ",
);

/** With their tones. */
const EVENTS = new Map([
  ["request", "violet"],
  ["commitment", "warn"],
  ["resolution", "good"],
  ["complaint", "bad"],
  ["escalation", "bad"],
  ["erasure_request", "bad"],
  ["preference", "accent"],
  ["personal_detail", "accent"],
]);

export const TOPICS = [
  ...["sign_up", "cancel", "change_details", "dispute_charge", "refund", "lost_card", "payment", "transfer"],
  ...["balance", "claim", "technical_problem", "account_access", "delivery", "booking", "order", "information"],
  "other",
];

export const TIERS = {
  rule: ["rule", "A rule, from its format or its cue"],
  span: ["model", "The small local model"],
  residue: ["budget LLM", "A budget LLM, where the model was in doubt"],
  frontier: ["frontier LLM", "A frontier LLM"],
  human: ["person", "A person"],
};

/** Every type but the secrets, and the tenant's own last. */
export async function recordTypes(signal) {
  // A key for one customer may not list the tenant's tasks.
  const { tasks } = session().limited ? { tasks: [] } : await api.get("/v1/tasks", { signal });
  return [...ENTITIES, ...EVENTS.keys(), ...tasks.map((task) => task.name)];
}

/** For a `select`. */
export const choices = (names) => names.map((name) => [name, label(name)]);

/** An entity is a few words, and is tinted. Anything else is a clause that may hold entities, and is underlined. */
export function shape(record) {
  if (record.secret) return "secret";
  return ENTITIES.includes(record.type) ? "entity" : "clause";
}

export function tone(record) {
  return { secret: "neutral", entity: "info" }[shape(record)] ?? EVENTS.get(record.type) ?? "pink";
}

/** "Request: refund", "Commitment: due 6 Mar 2026". */
export function recordName({ type, topic, due, fields = {} }) {
  const detail = topic?.replaceAll("_", " ") ?? (due ? `due ${day(due)}` : Object.values(fields).join(", "));
  return label(type) + (detail ? `: ${detail}` : "");
}

/** Rounded down, so that only certainty is 100%. */
export function confidence({ score }) {
  return percent(Math.floor(score * 100 + 1e-4) / 100);
}

/** "model 98%". A person's word has no score. */
export function provenance(record) {
  const [name] = TIERS[record.tier];
  return record.tier === "human" ? name : `${name} ${confidence(record)}`;
}

/** Why a record may be wrong, as sentences. */
export function doubts({ unsettled, provisional }) {
  const reasons = {
    type: "The model was unsure what this is.",
    topic: "Its topic is not known.",
    value: "The words allow more than one value.",
    due: "A time was named, but no one day.",
    fields: "Not all of its fields are known.",
  };
  const said = unsettled.map((field) => reasons[field] ?? `Its ${field} is not settled.`);
  return provisional ? [...said, "The model has not passed its gate for this type."] : said;
}

/** A role says more than a label that only counts, such as "channel 2". */
export function speaker({ speaker: name, role }) {
  if (role === "unknown") return name ?? "Speaker";
  return !name || /^(channel|ch|speaker|spk)?[\s_-]*\d+$/i.test(name) ? label(role) : name;
}

export const sameSpan = (a, b) => a.turn === b.turn && a.start === b.start && a.end === b.end;
