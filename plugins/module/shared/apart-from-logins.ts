import { type Dict, str } from 'fettle/plugin';

/** Where the system and the homes are, and hidden files anywhere. A relative path or a variable depends on the login. */
const NEAR_LOGINS = /^(?!\/)|^\/+(etc|usr|lib\w*|s?bin|run|home|root|Users|private)(\/|$)|^\/*$|\/\.|\$/;

/** The trait of a file module whose task leaves nothing to the umask and runs no program of the user's. */
export function isApartFromLogins(args: Dict): boolean {
  const path = args.get('dest') ?? args.get('path');
  const needsNoMode = args.get('state') === 'absent' || args.get('state') === 'link';
  const hasMode = /^\d+$/.test(str(args.get('mode') ?? ''));
  return typeof path === 'string' && !NEAR_LOGINS.test(path) && (hasMode || needsNoMode) && !args.has('validate');
}
