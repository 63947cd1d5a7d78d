import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { ExitCode, FettleError } from '../../diagnostics/diagnostic.ts';
import { shellQuote } from '../../formats/shlex.ts';
import { unlessItFails } from '../../helpers/unless-it-fails.ts';
import type { Playbook } from '../../playbook/playbook.ts';
import type { Run } from '../run/run.ts';
import type { ResumeOptions } from '../run/run-options.ts';
import { checkInputs, checkInterrupted, checkPlays, checkTasks, inputsOf, rewind, warnOfAftermath } from './checks.ts';
import { JournalFile } from './file.ts';
import { History } from './history.ts';
import { Journal } from './journal.ts';
import { FINISHED, isCutHeader, Lines, parseHeader } from './lines.ts';
import { checkNeeds } from './needs.ts';
import { Prints } from './prints.ts';
import { SecretNotes } from './secret-notes.ts';
import { Sitting } from './sitting.ts';
import { Unwritable } from './unwritable.ts';
import { Writer } from './writer.ts';

/** Runs `execute` with the journal that the options or the settings ask for. */
export async function withJournal<Result extends { exitCode: number }>(
  run: Run,
  playbooks: readonly Playbook[],
  execute: () => Promise<Result>,
): Promise<Result & { journal?: string }> {
  const { path, resume } = chooseFile(run, playbooks);
  const file = await JournalFile.open(path, { create: !resume });
  try {
    const { sitting, isNarrowed } = begin(run, playbooks, file, resume);
    run.journal = new Journal(sitting, isNarrowed);
    const result = await execute().catch((error) => {
      // The error that ended the run is the one to tell.
      unlessItFails(() => end(sitting, false));
      throw error;
    });
    return { ...result, journal: end(sitting, result.exitCode === ExitCode.ok) };
  } finally {
    file.close();
  }
}

/** Gives the journal's path, unless there is no reason to keep it. */
function end(sitting: Sitting, hasSucceeded: boolean): string | undefined {
  const { run, writer, resume, hasGoneLive, hasLeftHosts } = sitting;
  const { path } = writer.file;
  const isFinished = hasSucceeded && !hasLeftHosts;
  if (resume && isFinished && !hasGoneLive) {
    sitting.warn({ code: 'nothing-to-resume', summary: `${path} has the whole run, so nothing was left to do` });
  }
  const isAutomatic = run.options.journal === undefined && dirname(path) === run.project.settings.journalFolder;
  if (isFinished ? isAutomatic : !resume && !hasGoneLive) return void rmSync(path, { force: true });
  if (isFinished) writer.finish();
  else writer.flush();
  if (!isFinished && hasGoneLive) {
    const summary = hasSucceeded ? 'the limit left hosts out of this run' : 'the run did not finish';
    sitting.warn({ code: 'resumable', summary: `${summary}; to carry on, add --resume ${shellQuote(path)}` });
  }
  return path;
}

function chooseFile({ options, project, check }: Run, playbooks: readonly Playbook[]) {
  const { config, journalFolder = '' } = project.settings;
  const resume = typeof options.resume === 'string' ? { file: options.resume } : options.resume;
  const [named, other] = [resume?.file ?? [], options.journal ?? []].flat().map((path) => config.path(path));
  if (check) throw badOptions('a run in check mode changes nothing, so it has no journal, and cannot resume one');
  if (other !== undefined && other !== named)
    throw badOptions('a resumed run adds to its journal, and cannot have another');
  if (named !== undefined) return { path: named, resume };
  // If this fails, opening the file says why.
  unlessItFails(() => mkdirSync(journalFolder, { recursive: true, mode: 0o700 }));
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
  const name = `${parse(playbooks[0]?.name ?? '').name}-${time}-${randomBytes(3).toString('hex')}.journal`;
  return { path: join(journalFolder, name), resume };
}

const badOptions = (summary: string) => new FettleError({ code: 'bad-run-option', summary }, ExitCode.badOptions);

/** Nothing is written until every check has passed. */
function begin(run: Run, playbooks: readonly Playbook[], file: JournalFile, resume: ResumeOptions | undefined) {
  const { project } = run;
  const { lines, records, isNew } = read(run, file, resume !== undefined);
  const { digests, mayHoldSecrets } = lines.keys;
  const history = new History(records);
  for (const { words, files } of history.secrets) {
    project.secrets.add([...words]);
    for (const file of files) project.secrets.addFile(Buffer.from(file, 'base64'));
  }
  const [first] = playbooks;
  const folder = first?.path === undefined ? project.settings.config.cwd : dirname(first.path);
  const prints = new Prints(project, digests, folder);
  const writer = new Writer(file, lines, new SecretNotes(project.secrets, mayHoldSecrets, records));
  const unwritable = mayHoldSecrets ? undefined : new Unwritable(project.secrets);
  const sitting = new Sitting(run, history, writer, prints, unwritable, resume);
  const inputs = inputsOf(run, playbooks, prints);
  sitting.apply({ type: 'start', inputs });
  const allowed = inputs.limit && new Set(inputs.limit);
  const isHeldBack = (host: string) => allowed !== undefined && run.inventory.hosts.has(host) && !allowed.has(host);
  if (!isNew) {
    checkInputs(sitting, inputs);
    checkPlays(sitting, playbooks);
    const plays = playbooks.flatMap((playbook) => playbook.plays);
    prints.survey(
      history.tasks,
      plays.flatMap((play) => [...play.compile({ forceHandlers: false }).tasks(), ...play.handlers]),
    );
    // Going back past a command does not say that the user knows of it.
    checkInterrupted(sitting, isHeldBack);
    if (resume?.at !== undefined) rewind(sitting, resume.at);
    checkTasks(sitting);
    checkNeeds(sitting, plays, isHeldBack);
    if (resume?.at === undefined) warnOfAftermath(sitting);
  }
  if (resume && records.length === 0) {
    sitting.warn({ code: 'empty-journal', summary: `${file.path} records no work, so the run starts from the top` });
  }
  file.takeOver({ isEmptied: isNew });
  if (isNew) file.append(lines.header);
  writer.start();
  const atFirst = history.inputs[0]?.limit ?? [...run.inventory.hosts.keys(), 'localhost'];
  return { sitting, isNarrowed: allowed !== undefined && atFirst.some((host) => !allowed.has(host)) };
}

function read({ project }: Run, file: JournalFile, isResumed: boolean) {
  const { path } = file;
  const {
    lines: [header, ...body],
    rest,
  } = file.read();
  if (header !== undefined || !isCutHeader(rest)) parseHeader(header ?? '', path);
  if (!isResumed && body.length > 0 && body.at(-1) !== FINISHED) {
    throw new FettleError({
      code: 'journal-unfinished',
      summary: `${path} is the journal of a run that did not finish`,
      hint: `carry that run on with --resume ${shellQuote(path)}, or delete the file to start again`,
    });
  }
  if (!isResumed || header === undefined) {
    return { lines: Lines.forNewJournal(project), records: [], isNew: true };
  }
  const lines = Lines.following(header, project, path);
  const records = body.flatMap((line, index) => {
    const read = line === FINISHED ? [] : lines.read(line);
    if (read) return read;
    const summary = `line ${index + 2} of the journal ${path} is not as it was written`;
    throw new FettleError({ code: 'journal-damaged', summary, hint: 'restore the file, or start the run again' });
  });
  return { lines, records, isNew: false };
}
