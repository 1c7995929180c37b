// Shows the sign-in page or the console, whichever the session calls for.

import { api, Problem } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { onSessionEnd, setSession } from "../lib/session.js";
import { closeDialogs } from "../ui/dialog.js";
import { errorState } from "../ui/states.js";
import { toastProblem } from "../ui/toast.js";
import { startRouter } from "./router.js";
import { shell } from "./shell.js";
import { returnToPlace, signInPage } from "./sign-in.js";

let stopRouter = () => {};

function enter(session) {
  setSession(session);
  returnToPlace();
  const { element, outlet, markSection } = shell(session, signOut);
  document.body.replaceChildren(element);
  stopRouter = startRouter(outlet, markSection);
}

/** The URL stays as it is, so signing in again comes back to the same page. */
async function leave(reason) {
  stopRouter();
  closeDialogs();
  setSession(null);
  document.title = "Sign in · callmem";
  document.body.replaceChildren();
  document.body.replaceChildren(await signInPage(reason, enter));
  document.querySelector("input[name=key]").focus();
}

async function signOut() {
  await api.delete("/v1/session");
  await leave("You have signed out.");
}

async function start() {
  try {
    enter(await api.get("/v1/session"));
  } catch (error) {
    if (error instanceof Problem && error.status === 401) await leave();
    else document.body.replaceChildren(h("main.doorway", errorState(error, { retry: start, heading: "h1" })));
  }
}

onSessionEnd(() => leave("Your sign-in has ended. Sign in again to carry on where you were."));
// So a button's handler only has to say what happens when all goes well.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Problem || event.reason?.name === "AbortError") event.preventDefault();
  toastProblem(event.reason);
});
start();
