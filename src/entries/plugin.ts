// The public plugin API, `fettle/plugin`. Every name here is a promise to users.
// `npm run docs` writes docs/plugin-reference.md from these sections and from the comments on the declarations.

// The kinds of plugin.

export { type ActionContext, defineAction } from '../plugin/action.ts';
export { type BecomeRequest, defineBecome } from '../plugin/become.ts';
export { defineCache, type FactCache } from '../plugin/cache.ts';
export { type CallbackContext, type Display, defineCallback } from '../plugin/callback.ts';
export { type ConnectContext, type CustomSession, defineConnection } from '../plugin/connection.ts';
export type { Controller } from '../plugin/controller.ts';
export type { EventOf, Outcome, RunEvent } from '../plugin/events.ts';
export { defineInventory, type InventoryContext } from '../plugin/inventory.ts';
export { defineLookup, type LookupContext } from '../plugin/lookup.ts';
export { defineModule } from '../plugin/module.ts';
export { defineShell } from '../plugin/shell.ts';
export { defineStrategy } from '../plugin/strategy.ts';
export { defineTerminal } from '../plugin/terminal.ts';
export { defineVars } from '../plugin/vars.ts';
export type { Channel, Connection } from '../session/channel.ts';
export { Unreachable } from '../session/host.ts';
export { processChannel } from '../session/process-channel.ts';
export type { CallContext } from '../template/model/contracts.ts';
export { defineFilter, defineTest } from '../template/model/define.ts';

// Options and parameters.

export { type ArgsOf, defineOptions } from '../plugin/options/options.ts';
export { optional, restArguments, restKeywords } from '../template/model/parameters.ts';
export { anyValue, expectDict, expectInt, expectList, expectNumber, expectString } from '../values/expect.ts';

// Modules.

export { converge } from '../plugin/converge.ts';
export { Unsupported } from '../plugin/fallback.ts';
export { ModuleFailure, type ModuleResult, type Plan, type TaskContext } from '../plugin/module.ts';
export {
  type Command,
  type Forecast,
  type Host,
  type ReadOnlyHost,
  type Step,
  StepFailed,
} from '../session/host.ts';
export { Reply } from '../session/reply.ts';

// Shell code.

export { joinScripts, quote, Script, sh } from '../session/script.ts';

// Files on a host.

export { appendLines, putLine, removeLines } from '../toolkit/edit-lines.ts';
export { planAttributes } from '../toolkit/files/attributes.ts';
export { backupOption, fileOptions, validateOption } from '../toolkit/files/options.ts';
export { type HostFile, readFile, textOf } from '../toolkit/files/read.ts';
export { planRemove, planWrite } from '../toolkit/files/write.ts';

// Errors.

export { FettleError, messageOf } from '../diagnostics/diagnostic.ts';
export { valueError, wrongType } from '../values/expect.ts';

// Values, with Python's meaning.

export { interruptibly } from '../pacing/pacer.ts';
export { bytesToText, textToBytes } from '../text/bytes.ts';
export { equals, isTruthy } from '../values/compare.ts';
export { PyDateTime } from '../values/dates/datetime.ts';
export { PyTimeDelta } from '../values/dates/timedelta.ts';
export { fnmatch } from '../values/fnmatch.ts';
export { fromPlain, toPlain } from '../values/plain.ts';
export { compileRegex } from '../values/regex/index.ts';
export { repr, str } from '../values/repr.ts';
export { type Dict, Float, int, isDict, isList, type List, type Value } from '../values/value.ts';

// Formats and programs on the controller.

export { dumpJson } from '../formats/json/dump.ts';
export { parseJson } from '../formats/json/parse.ts';
export { dumpYaml } from '../formats/yaml/dump.ts';
export { loadYaml } from '../formats/yaml/load.ts';
export { runProgram } from '../machine/programs.ts';
