// The parts of an Office file, as text.

import { readFileSync } from "node:fs";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";

const mapValues = (object, map) => Object.fromEntries(Object.entries(object).map(([name, value]) => [name, map(value)]));

export const partsOf = (path) => mapValues(unzipSync(readFileSync(path)), (bytes) => strFromU8(bytes));

export const zipOf = (parts) => zipSync(mapValues(parts, (text) => strToU8(text)));
