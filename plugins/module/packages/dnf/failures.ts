import { commandFailure } from 'fettle/internal';
import { ModuleFailure, type Reply } from 'fettle/plugin';

/** The specs that dnf, dnf5 or yum says it has no package for. */
export const unknownSpecs = (output: string): string[] =>
  Array.from(
    output.matchAll(/^(?:No match for argument: (.*)|No package (.*) available\.)$/gm),
    ([, dnf, yum]) => dnf ?? yum ?? '',
  );

export function unknownRepositories(stderr: string): string[] {
  const [, dnf, dnf5, yum] =
    /Unknown repo: '(.*)'|No matching repositories for (.*?)\. Add |data for (.*), repository not found/.exec(stderr) ??
    [];
  return (dnf ?? dnf5 ?? yum)?.split(/, */) ?? [];
}

/** A failed transaction, in Ansible's words where playbooks look for them. */
export function transactionFailure(argv: readonly string[], reply: Reply): ModuleFailure {
  const { stdout, stderr } = reply;
  const output = stdout + stderr;
  const filtered = output.matchAll(/^All matches were filtered out by .* argument: (.*)/gm);
  const failures = [
    ...unknownSpecs(output).map((spec) => `No package ${spec} available.`),
    ...(output.match(/^Argument '.*' matches only excluded packages\.$/gm) ?? []),
    ...Array.from(filtered, ([line, spec]) => `${spec} ${line}`),
  ];
  const fields = { failures, results: [], rc: 1 };
  if (failures.length > 0) return new ModuleFailure('Failed to install some of the specified packages', fields);
  const group = /^(?:Warning: )?Module or Group '(.*)' (?:is not available|does not exist)/m.exec(output)?.[1];
  if (group) return new ModuleFailure(`No group ${group} available.`, fields);
  if (/GPG check FAILED|Signature verification failed/.test(stderr)) {
    return new ModuleFailure(`Failed to validate GPG signature: ${stderr.trim()}`, fields);
  }
  const problem = /^ ?Problem(?: \d+)?: .*/ms.exec(stderr)?.[0];
  if (problem) return new ModuleFailure(`Depsolve Error occurred: \n${problem.trimEnd()}`, fields);
  return commandFailure({ argv }, reply, { failures, results: [] });
}
