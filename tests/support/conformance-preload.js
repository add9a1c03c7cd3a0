// Loaded ahead of the conformance suite, whose checks run unchanged. It makes up for two things.

import { createRequire, register } from "node:module";

const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;

// The suite imports `fs.globSync`, which Node 20 lacks, for a command that is not run here.
const fs = asModule(`export * from "node:fs"; export function globSync() { throw new Error("globSync needs Node 22"); }`);
register(
  asModule(`export const resolve = (name, context, next) =>
    next(name === "fs" && context.parentURL.includes("/conformance/dist/") ? ${JSON.stringify(fs)} : name, context);`),
);

// It has no option for a token.
const { Agent, setGlobalDispatcher } = createRequire(process.argv[1])("undici");
const authorization = `Bearer ${process.env.VTABLE_HUB_TOKEN}`;
const withToken = (dispatch) => (request, handler) => dispatch({ ...request, headers: { ...request.headers, authorization } }, handler);
setGlobalDispatcher(new Agent().compose(withToken));
