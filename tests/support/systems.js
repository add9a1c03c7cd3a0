// For the few tests that can't run whole in `make test-windows`.

export const IS_UNIX = process.platform !== "win32";

/** A test's options: on Windows it is reported as skipped, for want of `feature`. */
export const needsUnix = (feature) => ({ skip: !IS_UNIX && `needs Unix's ${feature}` });

/** The cases of a test that Windows leaves out. */
export const onUnix = (...cases) => (IS_UNIX ? cases : []);
