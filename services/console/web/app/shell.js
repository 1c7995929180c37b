// What stands around every page: the navigation, and who is signed in.

import { h } from "../lib/dom.js";
import { href } from "../lib/links.js";
import { iconButton } from "../ui/button.js";
import { icon } from "../ui/icons.js";
import { toastRegion } from "../ui/toast.js";
import { SECTIONS } from "./routes.js";
import { themeSwitch } from "./theme.js";

export function brand() {
  return h("div.brand", h("img", { src: "icon.svg", alt: "", width: 26, height: 26 }), "callmem");
}

export function shell(session, signOut) {
  const outlet = h("main", { tabindex: -1 });
  const links = new Map(SECTIONS.map(({ name, label }) => [name, h("a", { href: href([name]) }, icon(name), label)]));
  const who = h(
    "div.who",
    { title: `Scopes: ${session.scopes.join(", ")}` },
    h("strong.clip", session.name || "Signed in"),
    h("span.clip", session.tenant),
  );
  const element = h(
    "div.shell",
    h(
      "header.sidebar",
      h("button.button.skip", { type: "button", onclick: () => outlet.focus() }, "Skip to the page"),
      brand(),
      h("nav", { "aria-label": "Sections" }, [...links.values()]),
      h("div.account", themeSwitch(), who, iconButton("sign-out", "Sign out", { onclick: signOut })),
    ),
    outlet,
    toastRegion(),
  );

  function markSection(current) {
    for (const [name, link] of links) link.ariaCurrent = name === current ? "page" : null;
  }
  return { element, outlet, markSection };
}
