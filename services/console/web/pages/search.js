// Search the calls and the knowledge base.

import { recordTypes } from "../calls/vocabulary.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { setQuery } from "../lib/links.js";
import { form, searchBox, values } from "../ui/form.js";
import { card, pageHeader } from "../ui/layout.js";
import { emptyState, region } from "../ui/states.js";
import { hitList } from "./search/hits.js";
import { inUrl, options, toRequest } from "./search/options.js";

export default async function search({ query, signal, onShown }) {
  const types = await recordTypes(signal);
  const box = searchBox("q", "Ask a question, or type a few words", query.get("q"), "Search");
  const controls = form({ role: "search", class: "stack", submit }, box, options(query, types, changed));
  const results = region(load);

  async function load() {
    const asked = values(controls);
    if (!asked.q.trim()) return card({}, invitation());
    return hitList(await api.post("/v1/search", toRequest(asked), { signal }), asked.q);
  }
  function submit(asked) {
    setQuery(inUrl(asked), { remember: true });
    results.refresh();
  }
  function changed() {
    submit(values(controls));
  }

  if (!query.get("q")) onShown(() => box.querySelector("input").focus());
  return [pageHeader("Search", { about: "Across every call and the knowledge base." }), controls, results];
}

function invitation() {
  const advice = [
    "Ask as you would a colleague, such as ",
    h("q", "who was charged twice last week"),
    ". An order or phone number is found however it was spoken.",
  ];
  return emptyState("What are you looking for?", advice, { icon: "search" });
}
