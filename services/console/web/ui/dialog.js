import { h, uniqueId } from "../lib/dom.js";
import { button, iconButton } from "./button.js";
import { form } from "./form.js";

/**
 * A modal dialog, which is gone once closed or when the page is left.
 *
 * @returns {HTMLDialogElement}
 */
export function openDialog({ title, wide }, ...body) {
  const id = uniqueId();
  const dialog = h(
    "dialog.dialog",
    { "aria-labelledby": id, "data-wide": wide, onclose: () => dialog.remove() },
    h("h2", { id }, title),
    body,
    // Last, so that the first thing in the body takes the focus.
    iconButton("close", "Close", { onclick: () => dialog.close() }),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Asks before doing something. `submit` is given the values of any fields in `body`; if it fails, the dialog stays
 * open and says why.
 *
 * @param {{title: string, action: string, danger?: boolean, wide?: boolean, submit: (values: object) => unknown}} options
 * @returns {Promise<boolean>} Whether it was done.
 */
export function ask({ title, action, danger, wide, submit }, ...body) {
  async function confirm(values) {
    await submit(values);
    dialog.close("done");
  }
  const buttons = h(
    "div.row.dialog-buttons",
    button("Cancel", { onclick: () => dialog.close() }),
    button(action, { type: "submit", kind: danger ? "danger" : "primary" }),
  );
  const dialog = openDialog({ title, wide }, form({ class: "stack", submit: confirm }, body, buttons));
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "done")));
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

addEventListener("hashchange", closeDialogs);
