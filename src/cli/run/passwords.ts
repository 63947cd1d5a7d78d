import type { Settings } from '../../config/settings.ts';
import { readPasswordFile } from '../../vault/password-source.ts';
import type { Io } from '../frame/io.ts';

/** The connection and become passwords, from prompts or files. */
export async function obtainPasswords(settings: Settings, { terminal, secrets }: Io) {
  const obtain = async (asks: boolean, prompt: string, file: string | undefined) => {
    const password = asks
      ? await terminal.ask(prompt, { hidden: true })
      : file && (await readPasswordFile(file, settings.config)).toString();
    if (password) secrets.add(password);
    return password || undefined;
  };
  const { askPass, becomeAskPass } = settings;
  const connection = await obtain(askPass, 'SSH password: ', settings.connectionPasswordFile);
  const method = settings.agnosticBecomePrompt ? 'BECOME' : settings.becomeMethod.toUpperCase();
  const prompt = askPass ? `${method} password[defaults to SSH password]: ` : `${method} password: `;
  const become = await obtain(becomeAskPass, prompt, settings.becomePasswordFile);
  return { connection, become: become ?? (askPass && becomeAskPass ? connection : undefined) };
}
