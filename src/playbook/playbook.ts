import { dirname, join } from 'node:path';
import { FettleError } from '../diagnostics/diagnostic.ts';
import { isFile } from '../machine/file-system.ts';
import type { Layer } from '../scopes/layer.ts';
import { isDict, isList, type Value } from '../values/value.ts';
import { playValidationTask } from './argument-specs.ts';
import { Block } from './block.ts';
import { collectionAt, splitQualified } from './collections.ts';
import { Fields, type Located, locatedItems, parseError, writtenText, wrongShape } from './fields.ts';
import { actionName, FREE_FORM, parseArguments } from './invocation.ts';
import { checkKeywords } from './keywords.ts';
import { enterFile, type Lineage, NO_LINEAGE, varsOf, within } from './lineage.ts';
import { type LoadContext, loadOrRecover } from './load-context.ts';
import { modernise, reportOldSyntax } from './old-syntax.ts';
import { Play } from './play.ts';
import { openRoleEntry } from './role-loader.ts';
import { findRoleFile } from './role-search.ts';
import { checkListOfText } from './shapes.ts';
import { TaskLoader } from './task-loader.ts';

export interface Playbook {
  /** As it was asked for. */
  readonly name: string;
  /** Undefined for plays that were given as data. */
  readonly path?: string;
  readonly plays: readonly Play[];
}

/** What `import_playbook` passes down. Its variables beat the imported plays' own. */
interface Importer {
  readonly lineage: Lineage;
  readonly vars: readonly Layer[];
}

const top = (key: string): Importer => ({ lineage: within(NO_LINEAGE, key), vars: [] });
const PLAY_HINT = 'a play looks like "- hosts: all" with "tasks:" under it';

/** `name` is a path, or the qualified name of a playbook in a collection. `key` sets its ids apart from others'. */
export async function loadPlaybook(name: string, key: string, folder: string, context: LoadContext): Promise<Playbook> {
  const path = findPlaybook({ value: name, span: undefined }, folder, context);
  return { name, path: path.value, plays: await loadFile(path, top(key), context) };
}

export async function playbookFromData(
  name: string,
  key: string,
  plays: Value,
  folder: string,
  context: LoadContext,
): Promise<Playbook> {
  return { name, plays: await loadPlays(name, { value: plays, span: undefined }, folder, top(key), context) };
}

function findPlaybook({ value: name, span }: Located<string>, folder: string, context: LoadContext): Located<string> {
  const qualified = splitQualified(name);
  const collection = qualified && context.collections.find(qualified.collection);
  const inCollection =
    collection && findRoleFile(join(collection, 'playbooks'), qualified.rest.replace(/\.(?!ya?ml$)/g, '/'));
  const value = inCollection || context.settings.config.path(name, folder);
  if (isFile(value)) return { value, span };
  const hint = `there is no file ${value}`;
  throw new FettleError({ code: 'file-not-found', summary: `the playbook "${name}" was not found`, span, hint });
}

function loadFile(path: Located<string>, { lineage, vars }: Importer, context: LoadContext): Promise<Play[]> {
  const collection = collectionAt(path.value);
  const inside = enterFile({ ...lineage, folders: [], collections: collection ? [collection] : [] }, path.value, path);
  const document = { value: context.readData(path.value), span: path.span };
  return loadPlays(path.value, document, dirname(path.value), { lineage: inside, vars }, context);
}

async function loadPlays(
  name: string,
  document: Located<Value>,
  folder: string,
  importer: Importer,
  context: LoadContext,
) {
  if (!isList(document.value) || document.value.length === 0) {
    const found = isList(document.value) ? { ...document, value: null } : document;
    throw wrongShape(`the playbook ${name}`, 'a list of plays', found, PLAY_HINT);
  }
  context.collections.addPlaybookFolder(folder);
  context.enterFolder(folder);
  const plays: Play[] = [];
  for (const [index, entry] of locatedItems(document.value, document.span).entries()) {
    const outer = { ...importer, lineage: within(importer.lineage, index) };
    await loadOrRecover(context, async () => {
      const fields = modernise(Fields.of('a play', entry, PLAY_HINT), context.report);
      const importKey = fields.keys().find((key) => ['import_playbook', 'include'].includes(actionName(key)));
      if (importKey) plays.push(...(await importPlaybook(fields, importKey, folder, outer, context)));
      else plays.push(await loadPlay(fields, folder, outer, context));
    });
  }
  return plays;
}

async function importPlaybook(fields: Fields, key: string, folder: string, importer: Importer, context: LoadContext) {
  const { span } = fields.located(key);
  if (actionName(key) === 'include') reportOldSyntax(context.report, '"include"', 'import_playbook', span);
  const inline = new Map(parseArguments('include', fields.located(key)).args);
  const file = inline.get(FREE_FORM);
  if (!file) throw wrongShape(`"${key}"`, 'the name of a playbook', fields.located(key));
  const keywords = fields.with([
    [key, undefined],
    ['tags', inline.get('tags') ?? fields.get('tags')],
  ]);
  checkKeywords('import_playbook', keywords);
  for (const special of [FREE_FORM, 'tags']) inline.delete(special);
  if (inline.size > 0) reportOldSyntax(context.report, 'key=value after the name of a playbook', '"vars"', span);
  const origin = 'import_playbook vars';
  const vars = [...importer.vars, { values: inline, origin }, ...varsOf(fields, origin)];
  const loader = new TaskLoader(context, Object.assign(new Play(keywords, folder), { vars }));
  const lineage = await loader.descend(importer.lineage, keywords.without(['vars']), '');
  const name = await loader.staticText({ value: file, span }, lineage);
  return loadFile(findPlaybook({ value: name, span }, folder, context), { lineage, vars }, context);
}

async function loadPlay(written: Fields, folder: string, importer: Importer, context: LoadContext): Promise<Play> {
  // `user` is the one old name that Ansible still accepts without a word.
  const fields = written.with([
    ['user', undefined],
    ['remote_user', written.get('remote_user') ?? written.get('user')],
  ]);
  await loadOrRecover(context, () => checkKeywords('play', fields));
  if (written.has('user') && written.has('remote_user')) {
    const summary = '"user" is an old name for "remote_user", and this play has both';
    throw parseError({ code: 'two-users', summary, span: written.keySpan('user'), hint: 'remove "user"' });
  }
  checkListOfText(fields, 'hosts');
  const files = fields.oneOrMore('vars_files').find(({ value }) => isDict(value));
  if (files) throw wrongShape('each entry of "vars_files"', 'the name of a file, or a list of them', files);
  if (!fields.oneOrMore('hosts').some(({ value }) => writtenText(value) !== '')) {
    throw parseError({
      code: 'no-hosts',
      summary: 'this play does not say which hosts it is for',
      span: fields.span,
      hint: PLAY_HINT,
    });
  }
  const play = new Play(fields, folder);
  const loader = new TaskLoader(context, play);
  play.vars = [...importer.vars, ...varsOf(fields, 'play vars')];
  play.lineage = await loader.descend(importer.lineage, fields.without(['vars']), '');

  const opened = [];
  for (const [index, entry] of fields.list('roles').entries()) {
    const role = await loadOrRecover(context, () =>
      openRoleEntry(entry, within(play.lineage, `role ${index}`), loader),
    );
    if (!role) continue;
    play.addRole(role.role, { isPublic: !context.settings.privateRoleVars });
    opened.push(role);
  }
  const roles = [];
  for (const role of opened) {
    roles.push((await loadOrRecover(context, role.load)) ?? { block: new Block([]), handlers: [] });
  }
  const own = await loader.handlers((inner) => inner.list(fields.list('handlers'), within(play.lineage, 'handlers')));
  play.handlers = [...roles.flatMap(({ handlers }) => handlers), ...own, ...play.handlers];

  const section = (key: string) => loader.list(fields.list(key), within(play.lineage, key));
  play.sections = [
    [...(await playValidationTask(play, loader)), ...(await section('pre_tasks'))],
    [...roles.map(({ block }) => block), ...(await section('tasks'))],
    await section('post_tasks'),
  ];
  return play;
}
