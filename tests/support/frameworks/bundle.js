// Builds the apps of this folder for production, next to the libraries that the test site serves.

import { join } from "node:path";
import { build } from "esbuild";

const ROOT = join(import.meta.dirname, "../../..");

/** Returns the app's script tag. `alias` swaps packages for others of the root package.json. */
export async function bundle(app, { name = app, alias } = {}) {
  await build({
    absWorkingDir: ROOT,
    entryPoints: [join(import.meta.dirname, `${app}.js`)],
    outfile: `target/libraries/${name}.js`,
    bundle: true,
    minify: true,
    alias,
    define: {
      "process.env.NODE_ENV": '"production"',
      __VUE_OPTIONS_API__: "true",
      __VUE_PROD_DEVTOOLS__: "false",
      __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "false",
    },
    logLevel: "error",
  });
  return `<script src="/libraries/${name}.js"></script>`;
}
