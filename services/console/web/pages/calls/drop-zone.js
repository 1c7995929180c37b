import { h } from "../../lib/dom.js";
import { can, whyNot } from "../../lib/session.js";
import { button } from "../../ui/button.js";
import { field, input, values } from "../../ui/form.js";
import { icon } from "../../ui/icons.js";
import { toast } from "../../ui/toast.js";
import { send } from "./uploads.js";

/** Takes files that are chosen, or dropped anywhere on the page. */
export function dropZone(signal) {
  const chooser = h("input", { type: "file", multiple: true, hidden: true, onchange: () => take(chooser.files) });
  const details = h(
    "form.filters",
    { hidden: true, onsubmit: (event) => event.preventDefault() },
    field("Customer id for these files", input("customer")),
    field("Caller's phone", input("phone", { type: "tel" })),
    field("Began at, in your time zone", input("started_at", { type: "datetime-local" })),
  );
  const more = button("Add details", { kind: "quiet", "aria-expanded": "false", onclick: toggleDetails });
  const zone = h(
    "div.drop-zone",
    h(
      "div.row",
      h("span.state-icon", { "data-tone": "accent" }, icon("upload")),
      h(
        "div",
        h("strong", "Drop recordings or transcripts here"),
        h(
          "p.muted.small",
          can("ingest") ? "Card numbers and other secrets are masked as they are read." : whyNot("ingest"),
        ),
      ),
      can("ingest") && more,
      button("Choose files", { kind: "primary", scope: "ingest", onclick: () => chooser.click() }),
    ),
    details,
    chooser,
  );

  function toggleDetails() {
    details.hidden = !details.hidden;
    details.reset();
    more.ariaExpanded = String(!details.hidden);
    more.textContent = details.hidden ? "Add details" : "Remove details";
  }
  function take(files) {
    if (!can("ingest")) return toast(whyNot("ingest"), { tone: "warn" });
    const given = values(details);
    for (const file of files) send(file, { ...given, started_at: given.started_at && withOffset(given.started_at) });
    chooser.value = "";
  }
  function dragged(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type !== "drop") return;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const files = items.filter((item) => !item.webkitGetAsEntry()?.isDirectory).map((item) => item.getAsFile());
    if (files.length < items.length) toast("A folder cannot be sent. Drop the files that are in it.", { tone: "warn" });
    take(files);
  }
  for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, dragged, { signal });
  return zone;
}

/** "2026-03-05T10:00" as "2026-03-05T10:00:00-05:00". */
function withOffset(local) {
  const minutes = -new Date(local).getTimezoneOffset();
  const offset = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  return `${local}:00${minutes < 0 ? "-" : "+"}${offset}`;
}
