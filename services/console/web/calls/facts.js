// A fact in words.

import { label } from "../lib/format.js";

/** "Billing address", "Account number", "Contact by text". */
export function factName({ key, qualifier }) {
  if (key === "contact_by") return `Contact by ${qualifier === "call" ? "phone" : qualifier}`;
  if (!qualifier) return label(key);
  return label(`${qualifier} ${key === "reference" ? "number" : key}`);
}

export function factValue({ key, value, said }) {
  if (key === "contact_by") return label(value) + (said ? `: “${said}”` : "");
  return key === "detail" || key === "preference" ? `“${value}”` : value;
}
