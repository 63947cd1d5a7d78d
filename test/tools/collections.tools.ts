// Plugins of real collections, with the programs and services that they need.
import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { describeWithAnsible } from '../support/ansible-core.ts';
import { cli, execute, scratch } from '../support/cli.ts';
import { freePort } from '../support/ports.ts';

const conda = ['ansible', 'moto', 'flask', 'flask-cors', 'boto3', 'go-sops', 'age'];
const site = (tasks, hosts = 'all') => JSON.stringify([{ hosts, connection: 'local', gather_facts: false, tasks }]);
const show = (expression) => ({ debug: { msg: `<{{ (${expression}) | join(' ') }}>` } });

describeWithAnsible(
  "collections' plugins",
  ({ prefix, python, env: core }) => {
    const env = { ...core, PATH: `${join(process.execPath, '..')}:${prefix}/bin:/usr/bin:/bin` };
    const playbook = async (cwd, args, more) => {
      const { stdout, stderr } = await cli(['fettle-playbook', 'site.yml', ...args], { cwd, env: { ...env, ...more } });
      return stdout.match(/(?<="<).*(?=>")/g) ?? stdout + stderr;
    };

    test('aws_ec2 and s3_object, against moto', async () => {
      const endpoint = `http://127.0.0.1:${await freePort()}`;
      const moto = spawn(join(prefix, 'bin/moto_server'), ['-p', new URL(endpoint).port], { stdio: 'ignore' });
      onTestFinished(() => moto.kill());
      await expect
        .poll(
          () =>
            fetch(`${endpoint}/moto-api/`).then(
              ({ ok }) => ok,
              () => false,
            ),
          { timeout: 300_000 },
        )
        .toBe(true);
      const aws = { AWS_ACCESS_KEY_ID: 'dummy', AWS_SECRET_ACCESS_KEY: 'dummy', AWS_DEFAULT_REGION: 'us-east-1' };
      Object.assign(aws, { AWS_URL: endpoint, AWS_ENDPOINT_URL: endpoint, AWS_EC2_METADATA_DISABLED: 'true' });
      const cwd = scratch({
        'files/given': 'text',
        'cloud.aws_ec2.yml': `{plugin: aws_ec2, regions: [us-east-1], hostnames: ['tag:Name'], keyed_groups: [{key: instance_type, prefix: is}]}`,
        'site.yml': site([
          { 'amazon.aws.s3_object': { bucket: 'own', object: 'key', src: 'given', mode: 'put' } },
          { 'amazon.aws.s3_object': { bucket: 'own', object: 'key', mode: 'getstr' }, register: 'got' },
          show('[inventory_hostname, group_names[1], launch_time.year > 2000, hostvars.web.tags.Note, got.contents]'),
        ]),
      });
      const fill = `import boto3
boto3.client("s3").create_bucket(Bucket="own")
tags = [{"Key": "Name", "Value": "web"}, {"Key": "Note", "Value": "{{ 6 * 7 }}"}]
boto3.client("ec2").run_instances(ImageId="ami-1", InstanceType="t2.nano", MinCount=1, MaxCount=1, TagSpecifications=[{"ResourceType": "instance", "Tags": tags}])`;
      expect((await execute([python, '-c', fill], { cwd, env: aws })).stderr).toBe('');
      const args = ['-i', 'cloud.aws_ec2.yml', '-e', `ansible_python_interpreter=${python}`];
      expect(await playbook(cwd, args, aws)).toEqual(['web is_t2_nano True {{ 6 * 7 }} text']);
    });

    test("ansible.utils's actions, filter and lookup, and openssl_privatekey_pipe", async () => {
      const pipe = 'community.crypto.openssl_privatekey_pipe';
      const cwd = scratch({
        'site.yml': site([
          { set_fact: { a: { on: false, list: [1] } } },
          { 'ansible.utils.update_fact': { updates: [{ path: 'a.list[0]', value: 2 }] }, register: 'new' },
          { 'ansible.utils.fact_diff': { before: '{{ a }}', after: '{{ new.a }}' }, register: 'diff' },
          show(
            "[a | ansible.utils.get_path('on') is false, lookup('ansible.utils.get_path', new, 'a.list[0]'), diff.changed]",
          ),
          { [pipe]: { size: 2048 }, register: 'key' },
          { [pipe]: { size: 2048, content: '{{ key.privatekey }}' }, register: 'again' },
          show('[key.changed, again.changed]'),
        ]),
      });
      expect(await playbook(cwd, ['-i', 'box,'])).toEqual(['True 2 True', 'True False']);
    });

    test('the unixy, jsonl and log_plays callbacks', async () => {
      const cwd = scratch({ 'site.yml': site([{ name: 'Greet', debug: { msg: 'hello' } }]) });
      const printedBy = async (ANSIBLE_STDOUT_CALLBACK) => {
        const logged = { ANSIBLE_CALLBACKS_ENABLED: 'community.general.log_plays', ANSIBLE_LOG_FOLDER: cwd };
        return playbook(cwd, ['-i', 'box,'], { ANSIBLE_STDOUT_CALLBACK, ...logged });
      };
      expect(await printedBy('community.general.unixy')).toMatch(/^Greet\.\.\.\n {2}box ok: \{[^}]*hello/m);
      const lines = (await printedBy('ansible.posix.jsonl')).match(/^\{.*/gm);
      expect(JSON.parse(lines.at(-1)).stats.box.ok).toBe(1);
      expect(readFileSync(join(cwd, 'box'), 'utf8').match(/Greet - debug - OK/g)).toHaveLength(2);
    });

    test('the vars plugin, action and lookup of community.sops, with the pickle cache', async () => {
      const cwd = scratch({
        'group_vars/all.sops.yml': 'first: one',
        'vars/more.sops.yml': 'second: two',
        'site.yml': site([
          show("[second | default('none')]"),
          { 'community.sops.load_vars': { file: 'more.sops.yml' } },
          show("[first, second, lookup('community.sops.sops', 'vars/more.sops.yml')]"),
        ]),
      });
      writeFileSync(join(cwd, 'key'), (await execute(['age-keygen'], { cwd, env })).stdout);
      const [recipient] = /age1\w+/.exec(readFileSync(join(cwd, 'key'), 'utf8'));
      for (const file of ['group_vars/all.sops.yml', 'vars/more.sops.yml']) {
        await execute(['sops', '--encrypt', '--in-place', '--age', recipient, file], { cwd, env });
      }
      const run = () =>
        playbook(cwd, ['-i', 'box,'], {
          SOPS_AGE_KEY_FILE: join(cwd, 'key'),
          ANSIBLE_VARS_ENABLED: 'host_group_vars,community.sops.sops',
          ANSIBLE_CACHE_PLUGIN: 'community.general.pickle',
          ANSIBLE_CACHE_PLUGIN_CONNECTION: join(cwd, 'facts'),
        });
      expect(await run()).toEqual(['none', 'one two second: two']);
      expect(await run()).toEqual(['two', 'one two second: two']);
    });
  },
  { conda },
);
