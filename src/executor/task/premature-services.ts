import type { ProjectFiles } from '../../plugin/controller.ts';
import type { Project } from '../../project/project.ts';
import { Secrets } from '../../secrets/secrets.ts';
import { underGuard } from '../../template/runtime/settle.ts';
import { Gate } from '../effects/gate.ts';
import { EFFECT, UNKNOWN } from './premature.ts';
import type { TaskServices } from './services.ts';

/** What a task gets when it is tried before its turn: a gate that lets nothing pass, and a project that prints nothing. */
export function prematureServices(services: TaskServices): { services: TaskServices; gate: Gate } {
  const { project } = services;
  const gate = new Gate(project.terminal, [
    ({ kind }) => {
      throw kind === 'notice' ? UNKNOWN : EFFECT;
    },
  ]);
  const guarded =
    <Input, Output>(work: (input: Input) => Output) =>
    (input: Input) =>
      underGuard(gate.pass, () => work(input));
  const files: ProjectFiles = {
    readBytes: guarded((path) => project.files.readBytes(path)),
    readSource: guarded((path) => project.files.readSource(path)),
    readData: guarded((path) => project.files.readData(path)),
    isEncrypted: (path) => project.files.isEncrypted(path),
    isAuthored: (text) => project.files.isAuthored(text),
  };
  const quiet: Project = Object.assign(Object.create(project), {
    files,
    secrets: new Secrets(),
    report: guarded(project.report),
    emit() {},
    templar: project.templar.bind(project),
  });
  const { variables } = services;
  const early: TaskServices['variables'] = {
    // A delegate's files of variables are read when it first gets a scope.
    scope: (view, locals) => underGuard(gate.pass, () => variables.scope(view, locals)),
    delegate: (name) => variables.delegate(name),
    isFixed: (name) => variables.isFixed(name),
    hostvars: variables.hostvars,
  };
  return { services: { ...services, project: quiet, variables: early }, gate };
}
