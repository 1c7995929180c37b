// Not a module, so that it runs before anything is drawn and a chosen theme never flashes the other.
try {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";
} catch {
  // Storage is switched off: the system decides.
}
