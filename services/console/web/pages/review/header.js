import { href } from "../../lib/links.js";
import { pageHeader, tabs } from "../../ui/layout.js";
import { emptyState } from "../../ui/states.js";

/** @param {"queue" | "models"} current */
export function reviewHeader(current, actions) {
  return [
    pageHeader("Review", {
      about: "What you decide corrects the call at once, and trains or tests the next model.",
      actions,
    }),
    tabs("Review", [
      { label: "Queue", href: href(["review"]), current: current === "queue" },
      { label: "Models", href: href(["review", "models"]), current: current === "models" },
    ]),
  ];
}

export function wholeTenantOnly() {
  const advice = "Your key is for one customer, and this page is about all of them. Open a call to review it.";
  return emptyState("Not allowed", advice, { icon: "lock", heading: "h1" });
}
