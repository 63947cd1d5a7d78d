import {
  copyLabel,
  failWith,
  flagsOf,
  labelLikeParent,
  needing,
  type PlainObject,
  type Platform,
  type Survey,
  scratchName,
} from 'fettle/internal';
import { type Script, sh, textToBytes } from 'fettle/plugin';
import { DEFAULT_KEY_COMMENT, type UserArgs } from './user-options.ts';

export interface KeyState {
  readonly path: string;
  /** Whether either half of the pair is there. */
  readonly exists: boolean;
  readonly fingerprint?: string;
  readonly publicKey?: string;
}

/** Sets $key. Like the other scripts here, it needs $home and $ids from `loadAccount`. */
function locateKey({ ssh_key_file, ssh_key_type }: UserArgs): Script {
  const file = ssh_key_file ?? `.ssh/id_${ssh_key_type}`;
  return file.startsWith('/') ? sh`key=${file}` : sh`key=$home/${file}`;
}

export function describeKey(args: UserArgs): Script {
  return sh`${locateKey(args)}; printf '%s\n' "$key"
if [ -e "$key" ] || [ -e "$key.pub" ]; then
  section fingerprint; [ -f "$key" ] && [ ! -p "$key.pub" ] && ssh-keygen -l -f "$key"
  section public; [ -f "$key.pub" ] && head -n 1 "$key.pub"
fi`;
}

export function parseKey(survey: Survey): KeyState {
  return {
    path: survey.lines('key')[0] ?? '',
    exists: survey.outputs.has('fingerprint'),
    fingerprint: survey.lines('fingerprint')[0],
    publicKey: survey.lines('public')[0],
  };
}

export function keyResult(key: KeyState | undefined): PlainObject {
  return key
    ? { ssh_key_file: key.path, ssh_fingerprint: key.fingerprint ?? '', ssh_public_key: key.publicKey ?? null }
    : {};
}

/** As in Ansible, a private key keeps the SELinux label of the one that it replaces, and a public key does not. */
function keepKeyLabel({ selinux }: Platform): Script[] {
  const keep = copyLabel(sh`"$(stat -c %C "$key")"`, ['key']);
  return selinux ? [sh`[ ! -f "$key" ] || [ -h "$key" ] || ${keep} || exit`] : [];
}

/**
 * The pair is made in a private folder and moved into place, so a failure keeps an old key, and links that the user
 * has planted are replaced and not followed. With no terminal, ssh-keygen reads the passphrase from its input.
 */
export function generateKey(load: Script, args: UserArgs, platform: Platform): Script {
  const { name, ssh_key_passphrase: passphrase, ssh_key_comment: comment } = args;
  const keygen = sh`ssh-keygen -q -t ${args.ssh_key_type} ${flagsOf({ '-b': args.ssh_key_bits || undefined })} -f key -C ${
    comment === DEFAULT_KEY_COMMENT ? sh`"ansible-generated on $(uname -n)"` : comment
  }`;
  const script = sh`${needing('ssh-keygen')}
${load}; ${locateKey(args)}; folder=\${key%/*}; scratch=$folder/${scratchName()}
${args.force ? sh`` : sh`[ ! -e "$key" ] && [ ! -e "$key.pub" ] || exit 0`}
case $key in "$home"/*) [ -d "$home" ] || ${failWith(`User ${name} home directory does not exist`)}; esac
[ -d "$folder" ] || { mkdir -m 700 "$folder" && chown -h "$ids" "$folder"; } || exit
[ ! -d "$key" ] && [ ! -d "$key.pub" ] || ${failWith(sh`"$key or $key.pub is a directory"`)}
trap 'rm -rf "$scratch"' EXIT
mkdir -m 700 "$scratch" && cd "$scratch" && [ -O . ] || exit
${labelLikeParent(platform, ['.'])}
unset DISPLAY WAYLAND_DISPLAY SSH_ASKPASS_REQUIRE
${passphrase ? sh`setsid ${keygen}` : sh`${keygen} -N ''`} >/dev/null || exit
${keepKeyLabel(platform)}
chown "$ids" key key.pub && mv -f key "$key" && mv -f key.pub "$key.pub"`;
  return passphrase ? script.withInput(textToBytes(`${passphrase}\n${passphrase}\n`)) : script;
}
