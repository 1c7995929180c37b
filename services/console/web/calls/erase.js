import { previewErasure } from "../pages/privacy/actions.js";
import { button } from "../ui/button.js";

/** Opens the preview of an erasure. @param {{customer: string} | {conversation: string}} target */
export function eraseButton(target) {
  return button("Erase…", { icon: "erase", scope: "erase", onclick: () => previewErasure(target) });
}
