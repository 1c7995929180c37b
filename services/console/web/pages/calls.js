// Send files, and list the calls.

import { h } from "../lib/dom.js";
import { can } from "../lib/session.js";
import { card, pageHeader } from "../ui/layout.js";
import { forbiddenState } from "../ui/states.js";
import { callList } from "./calls/list.js";
import { dropZone } from "./calls/drop-zone.js";
import { uploadList } from "./calls/uploads.js";

export default function calls(view) {
  const list = can("read") ? callList(view) : card({}, forbiddenState("read"));
  return [
    pageHeader("Calls", { about: "Recordings and transcripts, masked and turned into memory." }),
    h(
      "div.stack",
      dropZone(view.signal),
      uploadList(() => list.refresh?.(), view.signal),
    ),
    list,
  ];
}
