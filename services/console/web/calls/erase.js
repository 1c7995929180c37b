import { go, href } from "../lib/links.js";
import { button } from "../ui/button.js";

/** Leads to the preview of an erasure; it erases nothing. @param {{customer: string} | {conversation: string}} target */
export function eraseButton(target) {
  return button("Erase…", { icon: "erase", scope: "erase", onclick: () => go(href(["privacy"], target)) });
}
