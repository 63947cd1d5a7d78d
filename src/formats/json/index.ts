export { type DumpJsonOptions, dumpJson } from './dump.ts';
export { parseJson, tryParseJson } from './parse.ts';
