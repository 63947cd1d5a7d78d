// The public plugin API, `fettle/plugin`. The built-in plugins use nothing else.

// The kinds of plugin. Filters and tests are under Templates.

export * from './action.ts';
export * from './become.ts';
export * from './cache.ts';
export * from './callback.ts';
export * from './catalog.ts';
export * from './connection.ts';
export { type Fallback, type PythonVersion, Unsupported } from './fallback.ts';
export * from './inventory.ts';
export type { Builtins } from './kinds.ts';
export { defineLookup, type LookupContext, type LookupPlugin } from './lookup.ts';
export * from './module.ts';
export * from './shell.ts';
export * from './strategy.ts';
export * from './vars.ts';

// Options.

export * from './options/expand-path.ts';
export * from './options/options.ts';
export * from './options/spec.ts';

// Working on a host.

export { readersOf } from '../config/settings.ts';
export * from '../session/channel.ts';
export * from '../session/host.ts';
export { KORN_SHELL_SET_UP } from '../session/korn.ts';
export * from '../session/process-channel.ts';
export * from '../session/script.ts';
export { AsyncJob } from './async-job.ts';
export * from './converge.ts';
export * from './run-module.ts';
export { makeTemporaryFile, temporaryFolders } from './temporary-folder.ts';

// The run: its events, settings, inventory and variables.

export type { Config, Origin } from '../config/config.ts';
export * from '../config/describe.ts';
export type { Settings } from '../config/settings.ts';
export { expandRanges, splitPort } from '../inventory/address.ts';
export { safeGroupName } from '../inventory/group-name.ts';
export { Inventory } from '../inventory/inventory.ts';
export { selectHosts } from '../inventory/patterns.ts';
export { checkVariableName } from '../vars/names.ts';
export { mergeDeeply } from '../vars/scope.ts';
export * from './controller.ts';
export type {
  Diff,
  EventOf,
  EventType,
  HostStats,
  Outcome,
  PlayInfo,
  RunEvent,
  RunStats,
  Status,
  TaskInfo,
} from './events.ts';
export type { HostVariables } from './host-variables.ts';
export * from './recap.ts';

// Errors and their wording.

export {
  type Diagnostic,
  describePlace,
  ExitCode,
  FettleError,
  locate,
  messageOf,
  type Problem,
  type Report,
  type SourceFile,
  type Span,
} from '../values/diagnostic.ts';
export * from '../values/positions.ts';
export * from '../values/short-place.ts';
export * from '../values/suggest.ts';
export * from '../values/wording.ts';

// Values, with Python's meaning.

export { applySign, operate, sumOf } from '../values/arithmetic.ts';
export * from '../values/boolean.ts';
export { capitalize, isLowerCase, isUpperCase } from '../values/casing.ts';
export * from '../values/compare.ts';
export * from '../values/dates/datetime.ts';
export { formatEpoch, strftime } from '../values/dates/strftime.ts';
export { strptime } from '../values/dates/strptime.ts';
export { PyTime } from '../values/dates/time.ts';
export { PyTimeDelta } from '../values/dates/timedelta.ts';
export { parseTimestamp } from '../values/dates/timestamp.ts';
export * from '../values/exact-math.ts';
export * from '../values/expect.ts';
export { fnmatch } from '../values/fnmatch.ts';
export * from '../values/format/percent.ts';
export * from '../values/lazy-dict.ts';
export {
  fixedDigits,
  parseFloatText,
  parseInteger,
  roundFloat,
  roundInteger,
  truncateToInt,
} from '../values/numbers.ts';
export * from '../values/plain.ts';
export * from '../values/random.ts';
export * from '../values/regex/index.ts';
export { repr, str } from '../values/repr.ts';
export {
  centerText,
  compareText,
  escapeRegExp,
  lstrip,
  replaceText,
  reverseText,
  rstrip,
  sliceText,
  split,
  splitLines,
  strip,
  textLength,
  WHITESPACE,
} from '../values/strings.ts';
export * from '../values/text.ts';
export * from '../values/value.ts';

// Templates, filters and tests.

export { attributeGetter, findProperty, getItem, sliceOf } from '../template/access.ts';
export type {
  CallContext,
  FilterPlugin,
  RenderFileOptions,
  Scope,
  Templar,
  TemplateFunction,
  TestPlugin,
} from '../template/contracts.ts';
export * from '../template/define.ts';
export * from '../template/markup.ts';
export {
  argumentError,
  type Bound,
  type Convert,
  optional,
  type Parameter,
  restArguments,
  restKeywords,
  type Signature,
} from '../template/parameters.ts';
export { Range } from '../template/range.ts';
export { definedEntries, definedItems, isDefined, OMIT, Undefined } from '../template/undefined.ts';
export * from '../values/deferred.ts';
export { namedTuple } from '../values/named-tuple.ts';
export { checkCharacters, checkItems, repeatText } from '../values/template-limits.ts';
export * from '../values/walk.ts';
export * from './template-file.ts';

// Formats.

export * from '../values/codecs.ts';
export * from '../values/csv.ts';
export { decodeEscapes } from '../values/escapes.ts';
export * from '../values/ini.ts';
export * from '../values/json.ts';
export { COMMAND_OPTIONS, type KeyValueOptions, type KeyValues, parseKeyValues } from '../values/key-value.ts';
export * from '../values/literal.ts';
export * from '../values/password-hash.ts';
export * from '../values/shlex.ts';
export * from '../values/yaml/dump.ts';
export * from '../values/yaml/load.ts';
export { seal, unseal } from '../vault/cipher.ts';
export { parseEnvelope } from '../vault/envelope.ts';
export { isVault } from '../vault/keyring.ts';

// The controller's files, programs and network.

export * from '../config/authorities.ts';
export { expandEnvironment, expandUser } from '../config/expand-path.ts';
export * from '../config/http.ts';
export { netrcLogin } from '../config/netrc.ts';
export * from '../config/programs.ts';
export { proxyFor } from '../config/proxy.ts';
export { statusOf } from '../values/file-system.ts';
export * from '../values/glob.ts';
export * from '../values/write-atomically.ts';
export * from './find-file.ts';

// Helpers.

export * from '../values/concurrency.ts';
export * from '../values/memoize.ts';
export { TextBuilder } from '../values/text-builder.ts';
