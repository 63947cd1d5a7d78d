import { defineAction, defineOptions, ModuleFailure } from 'fettle/plugin';

const options = defineOptions({
  key: { type: 'str', required: true, doc: 'The group for this host. Spaces become dashes.' },
  parents: { type: 'list', elements: 'str', default: ['all'], doc: 'The groups that contain that group.' },
});

const dashed = (name: string) => name.replaceAll(' ', '-');

export default defineAction({
  doc: 'Puts the host in a group for the rest of the run.',
  options,
  run({ key, parents }, { inventory, hostName }) {
    if (key === '') throw new ModuleFailure('"key" is empty, and a group needs a name');
    const [add_group, parent_groups] = [dashed(key), parents.map(dashed)];
    return { changed: inventory.addToGroup(hostName, add_group, parent_groups), add_group, parent_groups };
  },
});
