import { basename } from 'node:path';
import { FettleError } from '../diagnostics/diagnostic.ts';
import { dumpJson } from '../formats/json/index.ts';
import type { PluginFile } from '../loader/plugin-files.ts';
import type { RunModule, TaskContext } from '../plugin/module.ts';
import { PRINTS_RESULT, readResult } from '../plugin/module-output.ts';
import { quote, sh } from '../session/script.ts';
import { textToBytes } from '../text/bytes.ts';
import { str } from '../values/repr.ts';
import type { Dict } from '../values/value.ts';
import { moduleArguments, UncheckedOptions } from './arguments.ts';
import { copyToHost } from './host-copy.ts';
import { choosePython, interpreterFor, shebangOf } from './interpreter.ts';

const JSON_ARGS_MARKER = '<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>';

/** A module that is a whole program. `text` is undefined for a binary. */
export function programModule(file: PluginFile, bytes: Buffer, text: string | undefined): RunModule<Dict> {
  const shebang = text === undefined ? [] : shebangOf(text);
  if (text !== undefined && shebang.length === 0) {
    const summary = `the module ${file.path} does not say what runs it`;
    throw new FettleError({ code: 'bad-plugin', summary, hint: 'start it with a line such as #!/bin/sh' });
  }
  const embedsArguments = text?.includes(JSON_ARGS_MARKER) ?? false;
  const input = (args: Dict) => {
    if (text === undefined) return dumpJson(args);
    if (embedsArguments) return text.split(JSON_ARGS_MARKER).join(dumpJson(args));
    return text.includes('WANT_JSON') ? dumpJson(args) : keyValues(args);
  };
  const needsPython = shebang.some((word) => basename(word).startsWith('python'));
  return {
    doc: `The module ${file.path}.`,
    options: new UncheckedOptions(),
    needsPython,
    // As in Ansible, it runs in check mode too, and must look at _ansible_check_mode.
    supportsCheck: true,
    async: 'detaches',
    async run(args, context) {
      const launcher = await launcherFor(shebang, context);
      // Nothing would remove the copy if the run ended during the wait.
      await context.host.awaitTurn();
      const folder = await copyToHost(context, 'module', embedsArguments ? Buffer.alloc(0) : bytes, text === undefined);
      const [program, argumentFile] = [`${folder}/module`, `${folder}/args`];
      // Without the last line, bash gives its own process to the subshell, and a signal then runs no trap.
      const script = sh`
        trap ${sh`rm -rf ${folder}`.text} EXIT
        trap 'exit 143' HUP PIPE TERM
        cat >${embedsArguments ? program : argumentFile} || exit 126
        (${launcher} ${program} ${embedsArguments ? [] : argumentFile}) </dev/null
        exit`;
      const stdin = textToBytes(input(await moduleArguments(file.name, args, context, { tmpdir: `${folder}/` })));
      const { rc, stdout, stderr } = await context.host.run(
        { argv: ['/bin/sh', '-c', script.text], stdin },
        PRINTS_RESULT,
      );
      return readResult({ rc, stdout, stderr }, context);
    },
  };
}

async function launcherFor(shebang: readonly string[], context: TaskContext) {
  if (shebang.length === 0) return sh`exec`;
  if (basename(shebang[0] ?? '') === 'python') return (await choosePython(shebang, context)).command;
  return sh`exec ${await interpreterFor(shebang, context)}`;
}

/** A shell can source this. */
function keyValues(args: Dict): string {
  const pairs = Array.from(args, ([name, value]) => {
    if (/^[\w.-]+$/.test(str(name))) return `${str(name)}=${quote(str(value))} `;
    throw new FettleError({ code: 'bad-option', summary: `"${str(name)}" cannot be the name of a key=value argument` });
  });
  return pairs.join('');
}
