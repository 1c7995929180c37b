import { append, h } from "../lib/dom.js";
import { button } from "./button.js";

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {(row: any) => import("../lib/dom.js").Children} cell
 * @property {boolean} [numeric] Set to the right.
 * @property {boolean} [unlabelled] Only a screen reader is given its name, as for a column of buttons.
 */

/**
 * On a narrow screen each row becomes a block. A click on a row follows its `a.row-link`, if it has one.
 *
 * @param {string} caption For screen readers.
 * @param {Column[]} columns
 */
export function table(caption, columns, rows) {
  const heading = ({ name, numeric, unlabelled }) =>
    h("th", { scope: "col", class: numeric && "numeric" }, unlabelled ? h("span.unseen", name) : name);
  return h(
    "table.table",
    h("caption.unseen", caption),
    h("thead", h("tr", columns.map(heading))),
    h("tbody", { onclick: followRow }, tableRows(columns, rows)),
  );
}

/**
 * A table of a listing that comes a page at a time, or `empty` if it has no rows.
 *
 * @param {(cursor?: string) => Promise<{rows: any[], cursor?: string | null}>} load
 */
export async function pagedTable(caption, columns, load, empty) {
  let page = await load();
  // A page may be short, or bare, and still not the last.
  while (page.rows.length === 0 && page.cursor) page = await load(page.cursor);
  if (page.rows.length === 0) return empty;

  const element = table(caption, columns, page.rows);
  const footer = h("div.table-footer", { hidden: !page.cursor }, button("Show more", { onclick: showMore }));
  async function showMore() {
    page = await load(page.cursor);
    const rows = tableRows(columns, page.rows);
    append(element.tBodies[0], rows);
    rows[0]?.querySelector("a, button")?.focus();
    footer.hidden = !page.cursor;
  }
  return h("div", element, footer);
}

function tableRows(columns, rows) {
  const cell = (row, { name, cell, numeric, unlabelled }) =>
    h("td", { "data-label": !unlabelled && name, class: numeric && "numeric" }, cell(row));
  return rows.map((row) =>
    h(
      "tr",
      columns.map((column) => cell(row, column)),
    ),
  );
}

function followRow({ target }) {
  if (target.closest("a, button, input, summary") || !getSelection().isCollapsed) return;
  target.closest("tr")?.querySelector("a.row-link")?.click();
}
