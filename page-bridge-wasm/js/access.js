// Lets page/src/ follow a path, call a method or go over the DOM in one step. Each step from the WASM costs more than
// most of what it does here.
/* exported access */

const access = {
  /**
   * @param {any} object
   * @param {PropertyKey} key
   */
  at: (object, key) => ((typeof object === "object" && object !== null) || typeof object === "function" ? object[key] : undefined),

  /**
   * @param {unknown} object
   * @param {string[]} keys
   */
  follow(object, keys) {
    for (let depth = 0; depth < keys.length; depth++) object = access.at(object, /** @type {string} */ (keys[depth]));
    return object;
  },

  /**
   * @param {unknown} object
   * @param {string[]} keys
   * @param {unknown[]} args
   */
  call: (object, keys, ...args) => Reflect.apply(/** @type {Function} */ (access.follow(object, keys)), object, args),

  /** @param {unknown} value */
  numberOrNaN: (value) => (typeof value === "number" ? value : NaN),

  /**
   * No selector matches a host, so every element is looked at, on each call.
   * @param {Node} root
   */
  shadowHosts(root) {
    const walker = Document.prototype.createTreeWalker.call(document, root, NodeFilter.SHOW_ELEMENT);
    const hosts = [];
    for (let node = walker.nextNode(); node; node = walker.nextNode()) if (/** @type {Element} */ (node).shadowRoot) hosts.push(node);
    return hosts;
  },
};
