import { sh } from 'fettle/plugin';
import { passwdEntry } from '../../shared/account-entries.ts';
import type { Collector } from '../shared/collector.ts';

/** As in Ansible, the environment's idea of the user comes before the process's. */
const ACCOUNT = sh`name=\${LOGNAME:-\${USER:-\${LNAME:-\${USERNAME:-$(id -un)}}}}; printf '%s\n' "$name"
${passwdEntry} "$name" || ${passwdEntry} "$(id -un)"`;

export const user: Collector = {
  needs: { outputs: { account: ACCOUNT } },
  parse(survey, { platform: { uid, gid } }) {
    const [name, entry = ''] = survey.output('account').split('\n');
    const [, , ownUid = uid, ownGid = gid, gecos, home, shell] = entry.split(':');
    return {
      user_id: name,
      user_uid: Number(ownUid),
      user_gid: Number(ownGid),
      user_gecos: gecos,
      user_dir: home,
      user_shell: shell,
      real_user_id: uid,
      effective_user_id: uid,
      real_group_id: gid,
      effective_group_id: gid,
    };
  },
};

export const env: Collector = { needs: {}, parse: (_, { platform }) => ({ env: new Map(platform.env) }) };
