import { h } from "../lib/dom.js";
import { label } from "../lib/format.js";
import { badge } from "../ui/badge.js";

/** What a call was about, and whatever else stood out in it. */
export function topicBadges(topics = [], ...more) {
  const badges = [...topics.map((topic) => badge(label(topic), "violet")), ...more.filter(Boolean)];
  return badges.length > 0 && h("div.row.tight", badges);
}
