// A document of the knowledge base as it is stored, with the section that a search found.

import { markedText } from "../calls/marked.js";
import { api, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, moment } from "../lib/format.js";
import { href } from "../lib/links.js";
import { card, pageHeader } from "../ui/layout.js";

export default async function documentPage({ params, query, signal, onShown }) {
  const { name, title, sections, added_at, markdown } = await api.get(path`/v1/knowledge/${params.name}`, { signal });
  const span = { start: Number(query.get("start")), end: Number(query.get("end")) };
  const text = h("pre.plain.document", markedText(markdown, [], span.end > span.start ? [span] : []));
  onShown(() => text.querySelector(".found")?.scrollIntoView({ block: "center" }));
  return [
    pageHeader(title ?? name, {
      back: { href: href(["search"]), label: "Search" },
      about: [h("bdi.mono", name), h("span", `${count(sections, "section")}, added ${moment(added_at)}`)],
    }),
    card({}, text),
  ];
}
