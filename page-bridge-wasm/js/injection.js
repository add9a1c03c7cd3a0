// Runs at the start of each document in the hub's own browser. The hub appends a call with bridge.js as `load`.
/* exported inject */

/**
 * @param {string} binding the name of the DevTools binding, which the page is not to find
 * @param {string} port the name under which the hub finds this window's bridge
 * @param {(host: Host) => void} load
 */
function inject(binding, port, load) {
  // A popup's first, blank document hands its window on to the next one, which then needs the binding.
  const isPage = window === window.top ? location.protocol.startsWith("http") : location.protocol !== "chrome-error:";
  const signal = Reflect.get(window, binding);
  if (!isPage || !signal) return;
  Reflect.deleteProperty(window, binding);
  load({ signal, expose: (value) => Object.defineProperty(window, port, { value }) });
}
