// The client of the public API. The cookie signs each request, and whatever goes wrong is thrown as a `Problem`.

import { queryString } from "./links.js";
import { endSession, session } from "./session.js";

/** An RFC 9457 problem document. Its `status` is 0 if the server was not reached. */
export class Problem extends Error {
  constructor({ status, code, detail }) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

/** Encodes what is put into it: path`/v1/customers/${id}/facts`. */
export function path(fixed, ...values) {
  if (values.some((value) => value === "." || value === "..")) {
    throw new Problem({ status: 400, code: "bad_request", detail: "the ids “.” and “..” cannot be put in a URL" });
  }
  return String.raw({ raw: fixed }, ...values.map(encodeURIComponent));
}

/** @typedef {{query?: object, signal?: AbortSignal}} Options */

/** Each gives the answer's JSON, or null if there is none. */
export const api = {
  /** @param {Options} [options] */
  get: (url, options) => json("GET", url, undefined, options),
  post: (url, body, options) => json("POST", url, body, options),
  put: (url, body, options) => json("PUT", url, body, options),
  delete: (url, options) => json("DELETE", url, undefined, options),
};

async function json(method, url, body, options) {
  const response = await request(method, url, body, options);
  const text = await response.text().catch(unreached);
  return text ? JSON.parse(text) : null;
}

/** For an answer that is not JSON. @returns {Promise<Response>} */
export async function request(method, url, body, { query, signal } = {}) {
  const headers = method === "GET" ? {} : csrfHeader();
  if (body !== undefined) headers["Content-Type"] = "application/json";
  const sent = { method, headers, signal, body: JSON.stringify(body) };
  const response = await fetch(url + queryString(query), sent).catch(unreached);
  if (!response.ok) throw refusal(response.status, await response.text().catch(unreached));
  return response;
}

/**
 * Posts a form, and tells what share of it has gone, which `fetch` cannot.
 *
 * @returns {Promise<string>} The answer's text.
 */
export function upload(url, form, onProgress) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", url);
    for (const header of Object.entries(csrfHeader())) sending.setRequestHeader(...header);
    sending.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    sending.onerror = () => reject(unreachable());
    sending.onload = () => {
      if (sending.status < 300) resolve(sending.responseText);
      else reject(refusal(sending.status, sending.responseText));
    };
    sending.send(form);
  });
}

function csrfHeader() {
  return session() ? { "X-CSRF-Token": session().csrf } : {};
}

function refusal(status, text) {
  if (status === 401) endSession();
  try {
    const problem = JSON.parse(text);
    if (problem.detail) return new Problem({ ...problem, status });
  } catch {
    // A proxy's own page.
  }
  return new Problem({ status, code: "unavailable", detail: `the server answered with status ${status}` });
}

function unreachable() {
  return new Problem({ status: 0, code: "unreachable", detail: "the server could not be reached" });
}

function unreached(error) {
  throw error.name === "AbortError" ? error : unreachable();
}
