import { basename } from 'node:path';
import { defineModule, defineOptions } from 'fettle/plugin';
import { renderOptions, renderTemplate } from '../copy/render-template.ts';
import { sourceOfBytes } from '../copy/source.ts';
import { install, installOptions } from './install.ts';

export default defineModule({
  doc: 'Renders a Jinja template on the controller and puts the result on a Windows host.',
  controllerFile: { folder: 'templates', options: ['src'], holds: 'template' },
  runsOn: ['powershell'],
  async: 'never',
  invocation: false,
  options: defineOptions({ ...renderOptions('\r\n'), ...installOptions }, { ignoresUnknown: true }),
  supportsCheck: true,
  async run(args, context) {
    const { path, bytes } = await renderTemplate(args, context);
    return { ...(await install(sourceOfBytes(bytes), basename(path), args, context)), src: path };
  },
});
