import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join, relative } from 'node:path';
import { compareText, coreName, escapeXml, type Settings, type TaskInfo } from 'fettle/internal';
import { defineCallback, type EventOf } from 'fettle/plugin';
import { shownFields, toJson } from './shared/format.ts';
import { describeArguments, field } from './shared/outcome.ts';
import { type PlayRecord, pathOf, Recorder } from './shared/recorder.ts';

interface Verdict {
  /** The element inside the test case. */
  readonly tag: 'system-out' | 'skipped' | 'failure' | 'error';
  readonly text: string;
  readonly message?: string;
}

interface TestCase extends Verdict {
  readonly name: string;
  readonly classname: string;
  readonly seconds: number;
}

/** Words in a task's name turn its verdict round, so that playbooks can be tests. */
function hasFailed({ task, status, ignored }: EventOf<'result'>, settings: Settings): boolean {
  const failed =
    status === 'changed'
      ? settings.junitFailOnChange
      : (status === 'failed' || status === 'unreachable') && (!ignored || settings.junitFailOnIgnore);
  return task.name.includes('TOGGLE RESULT') ? !failed : failed && !task.name.includes('EXPECTED FAILURE');
}

function judge(outcome: EventOf<'result'>, settings: Settings): Verdict {
  if (outcome.status === 'skipped') return { tag: 'skipped', text: field(outcome, 'skip_reason') || 'skipped' };
  const text = toJson(shownFields(outcome.result, settings.verbosity), outcome.show === 'always' ? 4 : 0);
  if (!hasFailed(outcome, settings)) return { tag: 'system-out', text };
  const message = field(outcome, 'msg') || `rc=${field(outcome, 'rc') || 0}`;
  const isError = (outcome.status === 'failed' && !outcome.looped) || outcome.status === 'unreachable';
  return { tag: isError ? 'error' : 'failure', text, message };
}

function classOf(task: TaskInfo, settings: Settings): string {
  const { junitTaskRelativePath: base, junitReplaceOutOfTreePath: outside } = settings;
  let name = base ? relative(base, pathOf(task)) : pathOf(task);
  if (outside !== undefined && name.startsWith('../')) name = outside + basename(name);
  return settings.junitTaskClass ? name.replace(/\.ya?ml:\d+$/, '') : name;
}

function casesOf({ play, tasks }: PlayRecord<Verdict>, settings: Settings): TestCase[] {
  return tasks.flatMap(({ task, results }) => {
    if (!settings.junitIncludeSetupTasksInReport && ['setup', 'gather_facts'].includes(coreName(task.action)))
      return [];
    const args = settings.junitHideTaskArguments ? '' : describeArguments(task);
    const classname = classOf(task, settings);
    const isTest = task.name.startsWith(settings.junitTestCasePrefix);
    return Array.from(results, ([host, { kept, start, end }]) => ({
      ...kept,
      name: `[${host}] ${play.name}: ${task.name}${args && ` ${args}`}`,
      classname,
      seconds: (end - start) / 1000,
    })).filter(({ tag }) => isTest || tag === 'failure' || tag === 'error');
  });
}

function attributes(values: Record<string, string | number>): string {
  // A parser turns a literal line break in an attribute into a space.
  return Object.entries(values)
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, value]) => ` ${name}="${escapeXml(String(value)).replaceAll('\n', '&#10;')}"`)
    .join('');
}

function toXml(name: string, cases: readonly TestCase[]): string {
  const count = (tag: Verdict['tag']) => cases.filter((test) => test.tag === tag).length;
  const time = cases.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3);
  const totals = { disabled: 0, errors: count('error'), failures: count('failure'), tests: cases.length, time };
  return [
    '<?xml version="1.0" ?>',
    `<testsuites${attributes(totals)}>`,
    `\t<testsuite${attributes({ ...totals, name, skipped: count('skipped') })}>`,
    ...cases.flatMap(({ classname, name, seconds, tag, text, message }) => [
      `\t\t<testcase${attributes({ classname, name, time: seconds })}>`,
      `\t\t\t<${tag}${message ? attributes({ message, type: tag }) : ''}>${escapeXml(text)}</${tag}>`,
      '\t\t</testcase>',
    ]),
    '\t</testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

export default defineCallback({
  doc: 'Writes a JUnit XML file for each playbook, with a test case for each task and host.',
  start({ settings }) {
    const recorder = new Recorder((outcome) => judge(outcome, settings), true);
    let name = 'adhoc';
    return {
      ...recorder.handlers,
      // Ansible lists what a task included as a test of its own, on a host named "include".
      include({ task, source, hosts }) {
        const results = recorder.recordOf(task, hosts[0] ?? '').results;
        const lines = [results.get('include')?.kept.text, `${source} (args={} vars={}): [${hosts.join(', ')}]`];
        const kept: Verdict = { tag: 'system-out', text: lines.filter(Boolean).join('\n') };
        results.set('include', { kept, start: 0, end: 0 });
      },
      'playbook-start'({ path }) {
        name = basename(path, extname(path));
      },
      stats() {
        const cases = recorder.plays.splice(0).flatMap((play) => casesOf(play, settings));
        const file = join(settings.junitOutputDir, `${name}-${Date.now() / 1000}.xml`);
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, toXml(name, cases));
      },
    };
  },
});
