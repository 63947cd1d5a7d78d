// `fettle/internal`: what the built-in plugins need beyond the public API. The package does not export it.

export { Config, type Origin } from '../config/config.ts';
export { describeSettings, type SettingState } from '../config/describe.ts';
export { settingBehind } from '../config/plugin-settings.ts';
export { readersOf, type Settings } from '../config/settings.ts';
export { follows } from '../config/version-rules.ts';
export * from '../diagnostics/diagnostic.ts';
export { shortPlace } from '../diagnostics/short-place.ts';
export { closest, didYouMean } from '../diagnostics/suggest.ts';
export { checkCharacters, checkItems, repeatText } from '../diagnostics/template-limits.ts';
export { nameSome, plural } from '../diagnostics/wording.ts';
export { type Codec, codecFor, decodeBytes, encodeText } from '../formats/codecs.ts';
export { csvRows } from '../formats/csv.ts';
export { IniFile, sourceLines } from '../formats/ini.ts';
export { tryParseJson } from '../formats/json/parse.ts';
export { parseKeyValues } from '../formats/key-value.ts';
export { parsePythonLiteral } from '../formats/literal.ts';
export { shellQuote, shellSplit, writtenWords } from '../formats/shlex.ts';
export { loadYamlDocuments } from '../formats/yaml/load.ts';
export { mapConcurrently } from '../helpers/concurrency.ts';
export { groupBy } from '../helpers/group-by.ts';
export { getOrAdd, memoize } from '../helpers/memoize.ts';
export { unlessItFails } from '../helpers/unless-it-fails.ts';
export { trustedAuthorities } from '../http/authorities.ts';
export { authorizationFor, unquotedParameter } from '../http/challenges.ts';
export { basicAuthorization, readBody, sendRequest } from '../http/client.ts';
export { type CookieJar, type Cookies, cookieHeader, cookiesFor, cookieValues, keepCookies } from '../http/cookies.ts';
export type { Credentials } from '../http/digest.ts';
export { loginIn, netrcLogin } from '../http/netrc.ts';
export { parseProxy, proxyFor } from '../http/proxy.ts';
export { openSocket, type SocketOptions } from '../http/socket.ts';
export { expandRanges, splitPort } from '../inventory/address.ts';
export { Group } from '../inventory/group.ts';
export { safeGroupName } from '../inventory/group-name.ts';
export { Inventory } from '../inventory/inventory.ts';
export { selectHosts } from '../inventory/patterns.ts';
export { ownAccount } from '../machine/accounts.ts';
export { expandEnvironment, expandUser } from '../machine/expand-path.ts';
export { statusOf } from '../machine/file-system.ts';
export { glob } from '../machine/glob.ts';
export { isProgram } from '../machine/programs.ts';
export { writeAtomically } from '../machine/write-atomically.ts';
export { Lock } from '../pacing/lock.ts';
export { coreName } from '../playbook/collections.ts';
export type { ActionPlugin } from '../plugin/action.ts';
export { AsyncJob } from '../plugin/async-job.ts';
export type { BecomePlugin } from '../plugin/become.ts';
export type { CachePlugin } from '../plugin/cache.ts';
export * from '../plugin/callback.ts';
export { type Catalog, sharingFile, withTraits } from '../plugin/catalog.ts';
export type {
  BareSession,
  ConnectionPlugin,
  Destination,
  HostedPython,
  SessionUse,
  Target,
} from '../plugin/connection.ts';
export { applyStage, carryOut, concluded } from '../plugin/converge.ts';
export {
  CommandRefused,
  DEVICE,
  type DeviceLine,
  type DeviceSession,
  FileRefused,
  type FileTransfer,
  questionsOf,
} from '../plugin/device.ts';
export type { Diff, HostStats, PlayInfo, RunStats, Status, TaskInfo } from '../plugin/events.ts';
export type { Fallback } from '../plugin/fallback.ts';
export { searchFile } from '../plugin/find-file.ts';
export type { HostVariables } from '../plugin/host-variables.ts';
export type { InventoryHost, InventoryPlugin } from '../plugin/inventory.ts';
export type { Builtins } from '../plugin/kinds.ts';
export type { LookupPlugin } from '../plugin/lookup.ts';
export type * from '../plugin/module.ts';
export type { Part } from '../plugin/module.ts';
export { registeredDiff } from '../plugin/module-output.ts';
export { expandPath } from '../plugin/options/expand-path.ts';
export { Options } from '../plugin/options/options.ts';
export type { OptionRules, OptionSpec, OptionSpecs, Parsed } from '../plugin/options/spec.ts';
export { printRecap } from '../plugin/recap.ts';
export { jsonDocument, renderDiffs } from '../plugin/render-diff.ts';
export { type Finding, printReview, type ReviewedTask } from '../plugin/review.ts';
export { runModule } from '../plugin/run-module.ts';
export type { ShellPlugin } from '../plugin/shell.ts';
export type { Batch, StrategyPlugin } from '../plugin/strategy.ts';
export { openTemplateFile } from '../plugin/template-file.ts';
export { blockOptions, commentOptions, expressionOptions, syntaxOf } from '../plugin/template-options.ts';
export { makeTemporaryFile, temporaryFolders } from '../plugin/temporary-folder.ts';
export type { Pattern, SendOptions, TerminalPlugin } from '../plugin/terminal.ts';
export type { VarsPlugin } from '../plugin/vars.ts';
export { WindowsJob } from '../plugin/windows-job.ts';
export { type WindowsSession, windowsFolder } from '../plugin/windows-session.ts';
export { flattenLayers } from '../scopes/flatten.ts';
export { checkVariableName } from '../scopes/names.ts';
export { mergeDeeply } from '../scopes/scope.ts';
export { hashPassword, randomSalt } from '../secrets/password-hash.ts';
export { ChannelRefused, TerminalRefused } from '../session/channel.ts';
export { type Platform, STALE_RC, type System } from '../session/host.ts';
export { shellFile } from '../session/library.ts';
export type { ProcessOptions } from '../session/process-channel.ts';
export { type Input, shellFunctions, TASK_ENVIRONMENT } from '../session/script.ts';
export { shellRunning } from '../session/terminal.ts';
export { NOTHING, powerShellFile } from '../session/windows/source.ts';
export type { FilterPlugin, Templar, TestPlugin } from '../template/model/contracts.ts';
export { argumentError, type Convert } from '../template/model/parameters.ts';
export { definedEntries, definedItems, isDefined, OMIT, Undefined } from '../template/model/undefined.ts';
export { attributeGetter, findProperty, getItem, sliceOf } from '../template/objects/access.ts';
export { Markup, withoutMarkup } from '../template/objects/markup.ts';
export { Range } from '../template/objects/range.ts';
export { capitalize, isLowerCase, isUpperCase } from '../text/casing.ts';
export { decodeEscapes } from '../text/escapes.ts';
export { linesOf, linesWithEnds, splitLines } from '../text/lines.ts';
export { percentDecode } from '../text/percent.ts';
export * from '../text/strings.ts';
export { escapeXml } from '../text/xml.ts';
export { clockOf } from '../toolkit/clock.ts';
export * from '../toolkit/edit-lines.ts';
export { commandFailure, failedTo, failWith, notUnderstood, outputOf } from '../toolkit/failures.ts';
export { isId, lookUpIds } from '../toolkit/files/accounts.ts';
export * from '../toolkit/files/attributes.ts';
export * from '../toolkit/files/checksum.ts';
export { makeFolders, missingFolders, newFolderMode } from '../toolkit/files/directory.ts';
export { chmodOperand, PERMISSION_BITS, resolveMode } from '../toolkit/files/mode.ts';
export { newModeDifference, readNewOwners } from '../toolkit/files/new-file.ts';
export type { FileAttributes } from '../toolkit/files/options.ts';
export { absolute, expandWord, joinPath, nameOf, operand, parentOf, withoutEndSlash } from '../toolkit/files/paths.ts';
export { type ReadOptions, SMALL_FILE } from '../toolkit/files/read.ts';
export { Scratch } from '../toolkit/files/scratch.ts';
export * from '../toolkit/files/selinux.ts';
export { describeStatus, type FileStatus, parseStatus, stateOf, statFormat } from '../toolkit/files/status.ts';
export { checksumPaths, inBatches, listTree, statPaths, type Tree, type TreeEntry } from '../toolkit/files/tree.ts';
export * from '../toolkit/files/tree-attributes.ts';
export { contentDiff, hasContent, modeAfter, type StreamedContent, type WriteOptions } from '../toolkit/files/write.ts';
export { scratchName } from '../toolkit/files/write-script.ts';
export { flagsOf } from '../toolkit/flags.ts';
export { firstProgram, missingProgram, NOT_FOUND_RC, needing } from '../toolkit/programs.ts';
export { type Needs, Survey, surveyHost, surveyScript } from '../toolkit/survey.ts';
export { underUmask } from '../toolkit/umask.ts';
export * from '../toolkit/windows/files.ts';
export { parseBoolean } from '../values/boolean.ts';
export { compare, contains, dictKey, hashKey, isHashable, numeric } from '../values/compare.ts';
export { microsecondsNow } from '../values/dates/calendar.ts';
export { formatEpoch, strftime } from '../values/dates/strftime.ts';
export { strptime } from '../values/dates/strptime.ts';
export { PyTime } from '../values/dates/time.ts';
export { parseTimestamp } from '../values/dates/timestamp.ts';
export { asWritten, Deferred, Expression, sourceText, Template } from '../values/deferred.ts';
export { isIterable, toList } from '../values/expect.ts';
export { percentFormat } from '../values/format/percent.ts';
export { applySign, operate, sumOf } from '../values/math/arithmetic.ts';
export { exactLog, exactPow } from '../values/math/exact-math.ts';
export { PyRandom } from '../values/math/random.ts';
export { namedTuple } from '../values/named-tuple.ts';
export * from '../values/numbers.ts';
export type { Plain, PlainObject } from '../values/plain.ts';
export { type Positions, positionsOf, setPositions } from '../values/positions.ts';
export { escapePattern } from '../values/regex/index.ts';
export { entriesAsDicts, keepTemplateKeys } from '../values/template-keys.ts';
export { isInt, type Keywords, PyObject, pairsOf, Tuple, tuple, typeName } from '../values/value.ts';
export { checkJsonSize, checkSize, Walk } from '../values/walk.ts';
export { seal, unseal } from '../vault/cipher.ts';
export { DerivedKeys } from '../vault/derived-keys.ts';
export { isVault, parseEnvelope } from '../vault/envelope.ts';
