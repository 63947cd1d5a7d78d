import { FettleError, type Span } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { planPlay } from '../executor/play/play-plan.ts';
import { promptsOf } from '../executor/play/prompts.ts';
import type { Run } from '../executor/run/run.ts';
import { unlessExpected } from '../executor/task/lenient.ts';
import type { InventoryHost } from '../inventory/host.ts';
import { writtenText } from '../playbook/fields.ts';
import type { Play } from '../playbook/play.ts';
import type { Task } from '../playbook/task.ts';
import type { Layer } from '../scopes/layer.ts';
import { Template } from '../values/deferred.ts';
import { positionsOf } from '../values/positions.ts';
import { isDict, type Value } from '../values/value.ts';
import type { View } from '../variables/manager.ts';
import { Outline } from './outline/outline.ts';
import { filesOf } from './preflight/files.ts';

export interface Definition {
  /** As it is written. */
  readonly value: Value;
  /** Its level of precedence, in words. */
  readonly origin: string;
  readonly span: Span | undefined;
}

export interface HostExplanation {
  readonly host: string;
  /** Strongest first. A variable that fettle computes has none. */
  readonly definitions: readonly Definition[];
  /** What a template sees. */
  readonly value?: Value;
  /** Why there is a definition but no value yet. */
  readonly obstacle?: string;
  /** When it is not defined, the name that may have been meant. */
  readonly hint?: string;
  /** Definitions that win only inside some role, block, task or include. */
  readonly narrower: readonly Definition[];
}

export interface PlayExplanation {
  readonly name: string;
  readonly hosts: readonly HostExplanation[];
  /** Where the run itself could set the variable. */
  readonly atRunTime: readonly { readonly what: string; readonly span: Span | undefined }[];
}

function definitionsIn(layers: readonly Layer[], name: string): Definition[] {
  // A role's own tasks see its variables twice: as the role's, and as the play's.
  const distinct = layers.filter(
    ({ values }, i) => values.has(name) && layers.findIndex((layer) => layer.values === values) === i,
  );
  return distinct.map(({ values, origin }) => ({
    value: values.get(name) ?? null,
    origin,
    span: positionsOf(values)?.keySpan(name),
  }));
}

/** One variable in one scope. No lookup is run, since one may write files or start programs. */
export async function explainIn(
  run: Run,
  view: View & { host: InventoryHost },
  name: string,
): Promise<HostExplanation> {
  const scope = run.variables.scope(view);
  const templar = run.project.templarWithoutLookups(scope);
  const known = { host: view.host.name, definitions: definitionsIn(scope.layers(), name), narrower: [] };
  try {
    const value = await templar.settle(() => templar.variable(name));
    return { ...known, value, hint: value === undefined ? didYouMean(name, scope.names()) : undefined };
  } catch (error) {
    if (error instanceof FettleError) return { ...known, obstacle: error.message };
    throw error;
  }
}

export async function explainPlay(run: Run, play: Play, name: string): Promise<PlayExplanation> {
  const { info, hosts } = await planPlay(run, play);
  // An include that cannot be loaded defines nothing; reporting it is preflight's job.
  const outline = await Outline.of(run, play, () => {});
  const candidates = new Set(Array.from(outline.tasks.keys(), ({ lineage }) => lineage));
  const defines = (view: View) => definitionsIn(run.variables.scope(view).layers(), name)[0];
  // Tasks that agree on the strongest definition without a host agree on it with one.
  const lineages = new Map(
    Array.from(candidates, (lineage) => [placeKey(defines({ play: outline.variables, lineage })), lineage]),
  );

  const explained: HostExplanation[] = [];
  for (const host of hosts.flatMap((hostName) => run.inventory.host(hostName) ?? [])) {
    await outline.variables.prepare(host);
    const view = { host, play: outline.variables };
    const explanation = await explainIn(run, { ...view, lineage: play.lineage }, name);
    const winners = [...lineages.values()].flatMap((lineage) => defines({ ...view, lineage }) ?? []);
    explained.push({
      ...explanation,
      narrower: winners.filter((winner) => placeKey(winner) !== placeKey(explanation.definitions[0])),
    });
  }
  return { name: info.name, hosts: explained, atRunTime: await runTimeSources(run, outline, name) };
}

const placeKey = (definition: Definition | undefined) =>
  definition && `${definition.origin}:${definition.span?.file.path}:${definition.span?.start}`;

async function runTimeSources(run: Run, outline: Outline, name: string): Promise<PlayExplanation['atRunTime']> {
  const { play } = outline;
  const isFixed = run.variables.isFixed(name);
  const sources: { what: string; span: Span | undefined }[] = [];
  for (const task of outline.tasks.keys()) {
    const { loop } = task;
    const isItem = loop && [loop.control.loop_var?.value ?? 'item', loop.control.index_var?.value].includes(name);
    const what = isItem ? 'a loop sets it' : !isFixed && (await howTaskSets(run, outline, task, name));
    if (what) sources.push({ what, span: task.span });
  }
  if (isFixed) return sources;
  for (const prompt of promptsOf(play)) {
    if (prompt.get('name') === name) sources.push({ what: 'vars_prompt asks for it', span: prompt.span });
  }
  for (const { value, span } of play.fields.oneOrMore('vars_files')) {
    if ([value].flat().some((file) => file instanceof Template)) {
      sources.push({ what: 'vars_files may choose a file that sets it', span });
    }
  }
  for (const { span } of outline.unfollowed) {
    sources.push({ what: 'an include that could not be followed may set it', span });
  }
  if (name.startsWith('ansible_')) {
    sources.push({ what: 'a gathered fact of this name beats the inventory and role defaults', span: undefined });
  }
  return sources;
}

async function howTaskSets({ project }: Run, outline: Outline, task: Task, name: string): Promise<string | undefined> {
  const { action, register, invocation } = task;
  if (register === name || task.projections.has(name)) return 'register sets it';
  const { setsArguments, controllerFile: file } = (await actionOf(project, task)) ?? {};
  if (setsArguments) {
    if (invocation.args.has(name)) return `${action} sets it`;
    const isOpen =
      invocation.spread.length > 0 || [...invocation.args.keys()].some((key) => writtenText(key).includes('{{'));
    return isOpen ? `${action} may set it` : undefined;
  }
  if (file?.holds !== 'variables') return undefined;
  const into = file.under ? invocation.args.get(file.under) : undefined;
  if (typeof into === 'string') return into === name ? `${action} sets it` : undefined;
  const files = into ? undefined : await filesOf(outline, task, file);
  const holder = files?.find(({ path }) => {
    const data = path === undefined ? null : project.files.readData(path);
    return isDict(data) && data.has(name);
  });
  if (holder) return `${action} sets it from ${holder.name}`;
  return files?.length && ![...invocation.args.values()].some((value) => value instanceof Template)
    ? undefined
    : `${action} may set it`;
}

/** One that cannot be loaded is for `--preflight` to report. */
async function actionOf({ plugins }: Run['project'], { invocation, lineage }: Task) {
  const found = plugins.find('action', writtenText(invocation.action), lineage.collections);
  return Promise.resolve(found).catch(unlessExpected);
}
