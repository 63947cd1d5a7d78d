import { basename } from 'node:path';
import { PERMISSION_BITS } from 'fettle/internal';
import { defineModule, defineOptions } from 'fettle/plugin';
import { isApartFromLogins } from '../shared/apart-from-logins.ts';
import { off, unset } from '../shared/specs.ts';
import { install } from './copy/install.ts';
import { decryptOption, installOptions } from './copy/options.ts';
import { renderOptions, renderTemplate } from './copy/render-template.ts';
import { sourceOfBytes, statLocal } from './copy/source.ts';

const options = defineOptions({
  ...renderOptions('\n'),
  ...installOptions,
  decrypt: { ...decryptOption.decrypt, noEffect: 'A template that is a vault is always decrypted, as in Ansible.' },
  remote_src: {
    ...off('Accepted because copy has it.'),
    noEffect: 'Templates are always read on the controller, as in Ansible.',
  },
  local_follow: {
    ...unset('Accepted because copy has it.'),
    noEffect: 'A link to a template is always followed, as in Ansible.',
  },
});

export default defineModule({
  doc: 'Renders a Jinja template on the controller and puts the result on the host.',
  controllerFile: { folder: 'templates', options: ['src'], holds: 'template' },
  async: 'never',
  options,
  readsAhead: true,
  isApartFromLogins,
  supportsCheck: true,
  async run(args, context) {
    const { path, bytes } = await renderTemplate(args, context);
    const mode = args.mode === 'preserve' ? statLocal(path).mode & PERMISSION_BITS : undefined;
    const source = sourceOfBytes(bytes, mode);
    return install(source, { name: basename(path), path }, args, context);
  },
});
