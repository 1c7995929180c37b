// Who is signed in, and what their key allows.

/** @type {{tenant: string, name: string, scopes: string[], limited: boolean, csrf: string} | null} */
let current = null;
let ended = () => {};

export const session = () => current;

export function setSession(session) {
  current = session;
}

export function onSessionEnd(listener) {
  ended = listener;
}

/** The server has refused the cookie. */
export function endSession() {
  if (current) ended();
}

/** @param {"ingest" | "read" | "write" | "erase" | "admin"} scope */
export function can(scope) {
  return current?.scopes.includes(scope) ?? false;
}

export function whyNot(scope) {
  return `This needs the “${scope}” scope, which your sign-in does not have. Ask an administrator for it.`;
}
