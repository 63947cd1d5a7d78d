export { type DumpJsonOptions, dumpJson } from './json/dump.ts';
export { parseJson, tryParseJson } from './json/parse.ts';
