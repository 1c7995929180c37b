// The pieces that pages are laid out with. The classes `stack`, `row`, `grid` and `columns` arrange them.

import { h, uniqueId } from "../lib/dom.js";
import { icon } from "./icons.js";

/** @param {{about?: any, actions?: any, back?: {href: string, label: string}}} [options] */
export function pageHeader(title, { about, actions, back } = {}) {
  return h(
    "header.page-header",
    h(
      "div",
      back && h("a.back", { href: back.href }, icon("back"), back.label),
      h("h1", h("bdi", title)),
      about && h("div.about", about),
    ),
    actions && h("div.row", actions),
  );
}

/** @param {{title?: string, about?: any, actions?: any, flush?: boolean}} options With `flush`, as for a table, the body has no padding. */
export function card({ title, about, actions, flush, ...attributes }, ...body) {
  const id = title && uniqueId();
  return h(
    "section.card",
    { "aria-labelledby": id, ...attributes },
    title &&
      h(
        "header",
        h("div", h("h2", { id }, title), about && h("p.muted.small", about)),
        actions && h("div.row", actions),
      ),
    h(flush ? "div.flush" : "div.card-body", body),
  );
}

/** Links to the pages of one section. @param {{label: string, href: string, current?: boolean}[]} pages */
export function tabs(name, pages) {
  const tab = ({ label, href, current }) => h("a", { href, "aria-current": current && "page" }, label);
  return h("nav.tabs", { "aria-label": name }, pages.map(tab));
}

/** Names and their values. A pair that is false, or has no value, is left out. */
export function details(pairs) {
  const given = pairs.filter((pair) => pair && (pair[1] || pair[1] === 0));
  return h(
    "dl.details",
    given.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}

/** One figure, for a `grid` of them. */
export function stat(name, value, note) {
  return h("div.card.stat", h("span.muted", name), h("strong", value), note && h("span.muted.small", note));
}

/** @param {number} [share] From 0 to 1. Without it, work of unknown length. */
export function progressBar(name, share) {
  return h("progress", { "aria-label": name, max: 1, value: share });
}
