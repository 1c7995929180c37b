// Which model does each task, how it did at the gate, and how a candidate is doing in shadow.

import { api } from "../lib/api.js";
import { session } from "../lib/session.js";
import { referencesCard } from "./models/references.js";
import { shadowCard } from "./models/shadow.js";
import { tasksCard } from "./models/tasks.js";
import { reviewHeader, wholeTenantOnly } from "./review/header.js";

export default async function models({ signal, reload }) {
  if (session().limited) return wholeTenantOnly();
  const [known, shadow, { references }] = await Promise.all(
    ["/v1/models", "/v1/models/shadow", "/v1/models/references"].map((url) => api.get(url, { signal })),
  );
  return [reviewHeader("models"), tasksCard(known), shadowCard(shadow), referencesCard(references, reload)];
}
