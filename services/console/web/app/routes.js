/**
 * What a page is given. A page is a module whose default export turns this into nodes, with one `h1` among them.
 *
 * @typedef {object} View
 * @property {Record<string, string>} params The decoded `:name` parts of its path.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Fires when the page is left. Pass it to reads, timers and global listeners.
 * @property {() => Promise<void>} reload Draws the page anew, without scrolling.
 * @property {(work: () => void) => void} onShown Runs `work` once the page is in the document.
 */

/** The navigation, in order. A section's name is the first part of its pages' paths. */
export const SECTIONS = [
  { name: "overview", label: "Overview" },
  { name: "calls", label: "Calls" },
  { name: "customers", label: "Customers" },
  { name: "search", label: "Search" },
  { name: "review", label: "Review" },
  { name: "privacy", label: "Privacy" },
];

export const HOME = "calls";

/** The first that matches is taken. A key without the `scope` is told so, and the page is not loaded. */
export const ROUTES = [
  { path: "overview", scope: "read", load: () => import("../pages/overview.js") },
  { path: "calls", load: () => import("../pages/calls.js") },
  { path: "calls/:id", scope: "read", load: () => import("../pages/call.js") },
  { path: "customers", scope: "read", load: () => import("../pages/customers.js") },
  { path: "customers/:id", scope: "read", load: () => import("../pages/customer.js") },
  { path: "search", scope: "read", load: () => import("../pages/search.js") },
  { path: "search/documents/:name", scope: "read", load: () => import("../pages/document.js") },
  { path: "review", scope: "read", load: () => import("../pages/review.js") },
  { path: "review/models", scope: "read", load: () => import("../pages/models.js") },
  { path: "review/calls/:id", scope: "read", load: () => import("../pages/review-call.js") },
  { path: "privacy", load: () => import("../pages/privacy.js") },
  { path: "privacy/person", load: () => import("../pages/privacy/person.js") },
  { path: "privacy/holds", load: () => import("../pages/privacy/holds.js") },
  { path: "privacy/audit", load: () => import("../pages/privacy/audit.js") },
  { path: "privacy/receipts/:id", scope: "erase", load: () => import("../pages/privacy/receipt.js") },
];
