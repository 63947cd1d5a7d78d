import { escapeRegExp } from 'fettle/internal';
import type { BecomeRequest } from 'fettle/plugin';

/** The word for "password", since these programs prompt in the host's language. */
const PASSWORD = (
  'password|passwort|mot de passe|contraseña|contrasenya|contrasinal|senha|palavra-passe|wachtwoord|lösenord|' +
  'passord|adgangskode|salasana|hasło|heslo|jelszó|geslo|lozinka|parola|parolă|parool|parole|slaptažodis|pasahitza|' +
  'sandi|mật khẩu|пароль|парола|лозинка|συνθηματικό|ססמה|密码|密碼|口令|パスワード|암호|비밀번호'
).split('|');

/** Matches an unfinished line that asks for a password, in the words of the method's `prompt_l10n` if that is set. */
export function passwordPrompt(method: string, { variables, settings }: BecomeRequest): () => RegExp {
  const given =
    variables.list(`ansible_${method}_prompt_l10n`) ??
    settings.config.read({
      type: 'list',
      env: [`ANSIBLE_${method.toUpperCase()}_PROMPT_L10N`],
      ini: [`${method}_become_plugin.localized_prompts`],
    });
  const words = given?.length ? given : PASSWORD;
  return () => new RegExp(`(${words.map(escapeRegExp).join('|')})[^\\n]*[:：]\\s?$`, 'i');
}
