import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button, linkButton } from "../ui/button.js";
import { field, form, input } from "../ui/form.js";
import { notice } from "../ui/states.js";
import { brand } from "./shell.js";

/** Why the server has sent a browser back without a session, by the value of `?sign-in=`. */
const TURNED_AWAY = new Map([
  ["used", "That link has been used. The demo has printed a new one."],
  ["expired", "Signing in took too long, or began in another browser. Try again."],
  ["refused", "Your organisation did not sign you in."],
  ["no_scopes", "Your account has no access to callmem. Ask an administrator for it."],
  ["failed", "Signing in with your organisation failed. The server's log has the cause."],
]);

/** @param {string | undefined} reason Why they are here again. */
export async function signInPage(reason, enter) {
  const offered = await api.get("sign-in.json").catch(() => ({}));
  const refusal = TURNED_AWAY.get(new URLSearchParams(location.search).get("sign-in"));
  if (refusal) history.replaceState(null, "", location.pathname + location.hash);

  async function submit({ key }) {
    enter(await api.post("/v1/session", { key }));
  }

  return h(
    "main.doorway",
    h(
      "div.card.sign-in.stack",
      brand(),
      h("div", h("h1", "Sign in"), h("p.muted", "Your calls, and what they tell of your customers.")),
      reason && notice(reason),
      refusal && notice(refusal, "warn"),
      offered.oidc && [
        linkButton("Sign in with your organisation", offered.oidc, { kind: "primary", onclick: notePlace }),
        h("p.or", "or"),
      ],
      form(
        { class: "stack", submit },
        field("API key", input("key", { type: "password", required: true, autocomplete: "current-password" })),
        button("Sign in", { type: "submit", kind: offered.oidc ? undefined : "primary" }),
      ),
      h("p.muted.small", "No key? Whoever runs this server makes one with ", h("code", "callmem keys create"), "."),
    ),
  );
}

/** The way through the issuer loses the hash. */
function notePlace() {
  sessionStorage.setItem("place", location.hash);
}

/** Goes back to the page from which signing in at the issuer began. */
export function returnToPlace() {
  try {
    const place = sessionStorage.getItem("place");
    sessionStorage.removeItem("place");
    if (place && !location.hash) history.replaceState(null, "", place);
  } catch {
    // Storage is switched off: they begin at the first page.
  }
}
