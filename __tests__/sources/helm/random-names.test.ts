import { describe, expect, it } from 'vitest';
import { scan } from '../../../src/commands/scan.ts';
import { chart, deployment, problems, rulesOf, scanFiles, stream } from '../../support/objects.ts';
import { repository } from '../../support/repo.ts';

const named = (name, pod = 'hostPID: true') => deployment({ name: 'NAME', pod }).replace('NAME', name);
const RANDOM = 'migrate-{{ randAlphaNum 8 | lower }}';

describe('a name that differs in every render', () => {
  it.each([
    [RANDOM, 'migrate-xxxxxxxx'],
    ['{{ printf "%s-%s" .Release.Name (randNumeric 9) | trunc 63 }}', 'app-xxxxxxxxx'],
    ['job-{{ uuidv4 | trunc 13 }}', 'job-xxxxxxxx-xxxx'],
    ['job-{{ now | date "20060102-150405" }}', 'job-xxxxxxxx-xxxxxx'],
    ['job-{{ now | unixEpoch }}', 'job-xxxxxxxxxx'],
    ['{{ include "app.jobName" . }}', 'job-xxxxxxx'],
  ])('%s is reported as %s', async (template, name) => {
    const report = await scanFiles({
      ...chart('app', { template: named(template) }),
      'app/templates/_names.tpl': '{{ define "app.jobName" }}job-{{ randAlpha 7 | lower }}{{ end }}',
    });
    expect(report.workloads).toMatchObject([{ name, admitted: false }]);
  });

  it('does not make an old finding new', async () => {
    const cwd = repository(chart('app', { template: named(RANDOM) }), { 'app/values.yaml': 'replicas: 2\n' });
    const { summary } = await scan({ cwd, base: 'HEAD~1', fixes: false });
    expect(summary).toMatchObject({ result: 'passed', errors: 0, existing: 1, fixed: 0 });
  });

  it("gets an exact line and a verified fix, also when it is a container's", async () => {
    const pod = `initContainers:\n  - name: ${RANDOM}\n    image: app\n    securityContext:\n      privileged: true`;
    const { findings } = await scanFiles(chart('app', { template: named(RANDOM, pod) }), { fixes: true });
    expect(findings).toMatchObject([{ container: 'migrate-xxxxxxxx', approximate: undefined }]);
    expect(findings[0].fixes[0]).toMatchObject({ kind: 'edit', verified: true });
  });

  it('cannot be feigned to change a verdict', async () => {
    const feigned = (name) => `{{ if genPrivateKey "ecdsa" }}${name}{{ else }}{{ randAlpha ${name.length} }}{{ end }}`;
    const template = named(feigned('hostPID'))
      .replace('- name: app', `- name: ${feigned('app')}`)
      .replace(
        /^ {4}metadata:\n/m,
        '$&      annotations: { container.apparmor.security.beta.kubernetes.io/app: unconfined }\n',
      );
    const report = await scanFiles(chart('app', { template }));
    expect(report.workloads).toMatchObject([{ name: 'xxxxxxx' }]);
    expect(rulesOf(report).sort()).toEqual(['psa/appArmorProfile', 'psa/hostNamespaces']);
  });

  it('stays as it is where two objects would become one', async () => {
    const report = await scanFiles(chart('app', { template: stream(named(RANDOM), named(RANDOM)) }));
    expect(problems(report)).toEqual([]);
    expect(new Set(report.workloads.map(({ name }) => name)).size).toBe(2);
  });
});
