// Lets page/src/js/ follow a path or call a method in one step. Each step from the WASM costs more than most of what it
// does here.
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
  follow: (object, keys) => keys.reduce(access.at, object),

  /**
   * @param {unknown} object
   * @param {string[]} keys
   * @param {unknown[]} args
   */
  call: (object, keys, ...args) => Reflect.apply(/** @type {Function} */ (access.follow(object, keys)), object, args),
};
