import { basename } from 'node:path';
import {
  blockOptions,
  codecFor,
  commentOptions,
  expressionOptions,
  openTemplateFile,
  PERMISSION_BITS,
  syntaxOf,
} from 'fettle/internal';
import { defineModule, defineOptions } from 'fettle/plugin';
import { isApartFromLogins } from '../shared/apart-from-logins.ts';
import { off, oneOf, unset } from '../shared/specs.ts';
import { install } from './copy/install.ts';
import { decryptOption, installOptions } from './copy/options.ts';
import { sourceOfBytes, statLocal } from './copy/source.ts';

const options = defineOptions({
  src: { type: 'str', required: true, doc: 'The template on the controller.' },
  ...expressionOptions,
  ...blockOptions,
  ...commentOptions,
  newline_sequence: oneOf(['\n', '\r', '\r\n', '\\n', '\\r', '\\r\\n'], '\n', 'The line end to write.'),
  output_encoding: { type: 'str', default: 'utf-8', doc: 'The encoding to write. The template itself is UTF-8.' },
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
    const { file, templar, options: usual } = openTemplateFile(context, args.src, args.dest);
    const { path } = file;
    const text = await templar.settle(() =>
      templar.renderFile(file, {
        ...usual,
        ...syntaxOf(args),
        newlineSequence: args.newline_sequence.replace('\\r', '\r').replace('\\n', '\n'),
      }),
    );
    const mode = args.mode === 'preserve' ? statLocal(path).mode & PERMISSION_BITS : undefined;
    const source = sourceOfBytes(codecFor(args.output_encoding || 'utf-8').encode(text), mode);
    return install(source, { name: basename(path), path }, args, context);
  },
});
