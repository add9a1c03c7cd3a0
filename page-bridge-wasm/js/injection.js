// Runs at the start of each document in the hub's own browser. The hub appends a call with bridge.js as `load`.
/* exported inject */

/**
 * @param {string} binding the name of the DevTools binding, which the page is not to find
 * @param {string} port the name under which the hub finds this window's bridge
 * @param {(host: Host) => void} load
 */
function inject(binding, port, load) {
  const isPage = window === window.top ? location.protocol.startsWith("http") : location.protocol !== "chrome-error:";
  // A popup's first, blank document hands its window on to a page of its opener's origin, and this is not run again.
  const isBlank = !isPage && Boolean(window.opener) && location.href === "about:blank";
  const signal = Reflect.get(window, binding);
  Reflect.deleteProperty(window, binding);
  if (!signal || !(isPage || isBlank)) return;
  load({ signal, isBlank, expose: (value) => Object.defineProperty(window, port, { value }) });
}
