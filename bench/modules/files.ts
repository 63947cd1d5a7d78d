export const packages = ['rsync', 'zip', 'unzip'];

export const setup = `
  mkdir -p /srv/files/{parts,tree/a,unpacked}; cd /srv/files
  for i in 1 2 3 4 5; do seq $((i * 50)) | tee parts/$i tree/$i >tree/a/$i; done
  seq 100 >source; echo 'host {{ inventory_hostname }} {{ 6 * 7 }}' >source.j2
  tar czf tree.tgz tree; zip -qr tree.zip tree`;

const at = (name) => `/srv/files/${name}`;
const remove = (name) => `rm -rf ${at(name)}`;
const reset = `printf '[main]\\nport = 1\\n' >${at('conf')}`;

export const steps = [
  { module: 'file', args: { path: at('made'), state: 'directory', mode: '0750', owner: 'root' }, undo: remove('made') },
  {
    module: 'file',
    label: 'file (link)',
    args: { path: at('link'), src: 'source', state: 'link' },
    undo: remove('link'),
  },
  { module: 'copy', args: { src: at('source'), dest: at('copied'), mode: '0644' }, undo: remove('copied') },
  { module: 'template', args: { src: at('source.j2'), dest: at('rendered'), mode: '0640' }, undo: remove('rendered') },
  { module: 'lineinfile', args: { path: at('conf'), regexp: '^port', line: 'port = 2' }, undo: reset },
  { module: 'blockinfile', args: { path: at('conf'), block: 'a = 1' }, undo: reset },
  { module: 'replace', args: { path: at('conf'), regexp: '= 1$', replace: '= 2' }, undo: reset },
  { module: 'ini_file', args: { path: at('conf'), section: 'main', option: 'port', value: '2' }, undo: reset },
  { module: 'assemble', args: { src: at('parts'), dest: at('joined') }, undo: remove('joined') },
  { module: 'stat', args: { path: at('source') } },
  { module: 'slurp', args: { src: at('source') } },
  { module: 'find', args: { paths: at('tree'), recurse: true } },
  { module: 'fetch', args: { src: at('source'), dest: at('fetched'), flat: true }, undo: remove('fetched') },
  { module: 'tempfile', args: { path: at('') }, always: true },
  { module: 'archive', args: { path: at('tree'), dest: at('packed.tgz') }, undo: remove('packed.tgz') },
  ...['tgz', 'zip'].map((format) => ({
    module: 'unarchive',
    label: `unarchive (${format})`,
    args: { src: at(`tree.${format}`), dest: at('unpacked'), remote_src: true },
    undo: remove('unpacked/tree'),
  })),
  { module: 'synchronize', args: { src: at('tree/'), dest: at('mirror') }, undo: remove('mirror') },
];
