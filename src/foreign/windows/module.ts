import type { PluginFile } from '../../loader/plugin-files.ts';
import type { TaskContext } from '../../plugin/module.ts';
import { readResult } from '../../plugin/module-output.ts';
import { type WindowsModule, type WindowsSession, windowsFolder } from '../../plugin/windows-session.ts';
import type { PowerShellRequest } from '../../session/windows/process.ts';
import { PowerShellSource, powerShellFile } from '../../session/windows/source.ts';
import { fromPlain } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import { moduleArguments, UncheckedOptions } from '../arguments.ts';
import type { ForeignProject } from '../project.ts';
import { conditionsIn, referencesIn, textOfScript } from './requirements.ts';
import { becomeUtilities, type Utility, utilitiesFor } from './utilities.ts';

const SYSTEM = { user: 'SYSTEM', type: 'interactive', flags: 'withprofile' };

/** A module that is written in PowerShell, for Windows hosts. */
export function powerShellModule(project: ForeignProject, file: PluginFile): WindowsModule {
  const text = textOfScript(project.files.readBytes(file.path));
  const module = new PowerShellSource(`${file.collection ?? 'ansible.legacy'}.${file.name}.ps1`, text);
  const name = file.collection ? `${file.collection}.${file.name}` : file.name;
  let needs: (ReturnType<typeof utilitiesFor> & ReturnType<typeof conditionsIn>) | undefined;
  const findNeeds = () => {
    needs ??= { ...conditionsIn(text, file.path), ...utilitiesFor(project, referencesIn(text, 'psm1'), file.path) };
    return needs;
  };
  const windowsRequest: WindowsModule['windowsRequest'] = async (args, context) => {
    const { modules, csharp, becomes, ...versions } = findNeeds();
    const own = await context.session<WindowsSession>();
    const logon = own.caller.logon ?? (becomes ? { ...SYSTEM, csharp: () => becomeUtilities(project) } : undefined);
    // An argument may be a script too.
    const texts = [...args.values()].filter((value) => typeof value === 'string');
    const request: PowerShellRequest = {
      code: powerShellFile('module', import.meta.dirname),
      given: { module, modules, csharp, versions, arguments: await argumentsFor(name, args, context) },
      defines: {
        utilities: csharp?.sources ?? [],
        uses: (utility) => (utility as Utility).uses,
        scripts: [text, ...modules.map(({ text }) => text), ...texts],
      },
    };
    return { session: own.as(logon), request };
  };
  return {
    doc: `The PowerShell module ${file.path}.`,
    options: new UncheckedOptions(),
    runsOn: ['powershell'],
    supportsCheck: true,
    async: 'detaches',
    verify: findNeeds,
    windowsRequest,
    async run(args, context) {
      const { session, request } = await windowsRequest(args, context);
      const { fields, stdout, stderr, exitCode } = await session.attempt(request);
      const [rc = exitCode, printed = '', msg, exception] = fields.map(String);
      if (msg) return fromPlain({ failed: true, msg, exception });
      return readResult({ rc: Number(rc), stdout: stdout + printed, stderr }, context);
    },
  };
}

async function argumentsFor(name: string, args: Dict, context: TaskContext): Promise<Dict> {
  const all = await moduleArguments(name, args, context);
  return all.set('_ansible_remote_tmp', await windowsFolder(context, 'remote_tmp'));
}
