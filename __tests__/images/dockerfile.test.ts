// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of Dockerfiles and their tools.
import { describe, expect, it } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import { builtStage } from '../../src/images/dockerfile.ts';
import { binding, deployment, psp, quote, rulesOf, scanFiles, stream, useRole } from '../support/objects.ts';
import { git, repository } from '../support/repo.ts';

const NON_ROOT = deployment({ container: 'securityContext: { runAsNonRoot: true }' });
const SKAFFOLD = { 'skaffold.yaml': 'build: { artifacts: [{ image: example.com/app }] }' };
const withDockerfile = (Dockerfile, app = NON_ROOT) => ({ ...SKAFFOLD, Dockerfile, 'app.yaml': app });

it.each([
  ['FROM scratch', {}, ''],
  ['FROM example.com/base', {}, undefined],
  ['FROM a\nUSER app:1000', {}, 'app'],
  ['FROM a\nUSER root\nuser "1000:app"', {}, '1000'],
  ['FROM a AS build\nUSER app\nFROM b', {}, undefined],
  ['FROM a AS Build\nUSER app\nFROM b\nUSER 1\nFROM build', {}, 'app'],
  ['FROM a AS debug\nUSER root\nFROM debug\nUSER 1', { target: 'debug' }, 'root'],
  ['ARG U=app\nFROM a\nARG U\nUSER $U', {}, 'app'],
  ['ARG U=app\nFROM a\nUSER $U', {}, undefined],
  ['FROM a\nARG U=app\nUSER $U', { args: { U: '7' } }, '7'],
  ['FROM a\nARG U=app\nUSER $U', { args: { U: '*' } }, undefined],
  ['FROM a\nARG U\nUSER $U', {}, undefined],
  ['FROM a\nARG U\nUSER ${U:-app}', {}, 'app'],
  ['FROM a AS one\nARG N=app\nENV U="$N" \\\n V=1\nFROM one\nUSER ${U}', {}, 'app'],
  ['ARG S=two\nFROM a AS one\nUSER x\nFROM a AS two\nUSER y\nFROM --platform=$P ${S}', { args: { S: 'one' } }, 'x'],
  ['FROM a\nUSER 5\nRUN <<EOF\nUSER no\nEOF\nONBUILD USER no\n# USER no', {}, '5'],
])('reads the user of %j with %j', (text, build, user) => {
  expect(builtStage(text, { dockerfile: 'Dockerfile', args: {}, ...build }).user).toBe(user);
});

it.each([
  'useradd -r -u 1001 -g staff app',
  'addgroup -g 7 app && adduser -D -G app -u $N -g "" app',
  'useradd app --uid=1001 --home /srv',
  'adduser --system --uid 1001 \\\n  --ingroup staff app',
])('knows the number of the user that %j makes', (command) => {
  const { uids } = builtStage(`FROM a\nARG N=1001\nRUN ${command}`, { dockerfile: 'Dockerfile', args: {} });
  expect([...uids]).toEqual([['app', 1001]]);
});

describe('an image is linked to its Dockerfile', () => {
  const workflow = (step, more = '') => ({
    '.github/workflows/build.yml': `env: { REGISTRY: example.com }\njobs:\n  build:\n${more}    steps:\n${step.replace(/^/gm, '      ')}\n`,
  });
  const STAGES = 'ARG U=1\nFROM a AS run\nARG U\nUSER $U\nFROM run\nUSER 2\n';

  it.each(
    Object.entries({
      Skaffold: {
        'src/skaffold.yaml':
          'build: { artifacts: [{ image: example.com/app, context: web, docker: { dockerfile: Containerfile, target: run, buildArgs: { U: app } } }] }',
      },
      Compose: {
        'src/compose.yaml':
          'services: { a: { image: "${HOST:-example.com}/app:${TAG}", build: { context: ./web, dockerfile: Containerfile, target: run, args: [U=app] } } }',
      },
      'Bake in HCL': {
        'docker-bake.hcl': `variable "HOST" { default = "example.com" } # {
target "common" {
  context = "src/web"
  args = { U = "app", V = upper("x") }
}
target "app" {
  inherits = ["common"]
  dockerfile = "Containerfile"
  target = "run"
  tags = [
    "\${HOST}/app:\${TAG}",
    notequal("", TAG) ? "a" : "b",
  ]
}`,
      },
      'Bake in JSON': {
        'docker-bake.json':
          '{"target": {"a": {"context": "src/web", "dockerfile": "Containerfile", "target": "run", "args": {"U": "app"}, "tags": ["example.com/app"]}}}',
      },
      'an action with a matrix': workflow(
        `- { id: meta, uses: docker/metadata-action@v5, with: { images: "\${{ env.REGISTRY }}/\${{ matrix.one.name }}" } }
- uses: docker/build-push-action@v6
  with: { file: "src/\${{ matrix.one.dir }}/Containerfile", target: run, build-args: U=app, tags: "\${{ steps.meta.outputs.tags }}" }`,
        '    strategy: { matrix: { one: [{ name: other, dir: x }, { name: app, dir: web }] } }\n',
      ),
      'a command': workflow(
        `- run: |
    cd src
    docker buildx build --push -f web/Containerfile --target=run \\
      --build-arg U=app -t "\${{ secrets.HOST }}/app:$GITHUB_SHA" .`,
      ),
      'the configuration': {
        '.podgate.yaml':
          'dockerfiles: [{ image: "example.com/a*", path: src/web/Containerfile, target: run, args: { U: app } }]',
      },
    }),
  )('by %s', async (_, evidence) => {
    const files = { ...evidence, 'src/web/Containerfile': STAGES, 'app.yaml': NON_ROOT };
    const { findings, summary } = await scanFiles(files);
    expect(findings).toMatchObject([{ rule: 'kubelet/runAsNonRoot', severity: 'warning' }]);
    expect(quote(files, findings[0].related[0])).toBe('src/web/Containerfile: USER $U');
    expect(summary).toMatchObject({ result: 'passed', refused: 0 });
  });

  it("by the repository's own name", async () => {
    const step =
      '- { uses: docker/build-push-action@v6, with: { tags: "example.com/${{ github.event.repository.name }}:1" } }';
    const cwd = repository({ ...workflow(step), Dockerfile: 'FROM scratch', 'app.yaml': NON_ROOT });
    git(cwd, 'remote', 'add', 'origin', 'https://github.com/acme/app.git');
    expect(rulesOf(await scan({ cwd }))).toEqual(['kubelet/runAsNonRoot']);
  });

  it('through a base that the repository builds too', async () => {
    const skaffold =
      'build: { artifacts: [{ image: example.com/app, requires: [{ image: base, alias: B }] }, { image: base, context: base }] }';
    const files = {
      ...withDockerfile('ARG B\nFROM $B'),
      'skaffold.yaml': skaffold,
      'base/Dockerfile': 'FROM a\nUSER app',
    };
    expect((await scanFiles(files)).findings[0].related[0].file).toBe('base/Dockerfile');
  });

  it.each(
    Object.entries({
      'no evidence': { Dockerfile: 'FROM scratch', 'app.yaml': NON_ROOT },
      'an unknown base': withDockerfile('FROM example.com/base'),
      'another builder': {
        ...withDockerfile('FROM scratch'),
        'skaffold.yaml': 'build: { artifacts: [{ image: example.com/app, ko: {} }] }',
      },
      'builds that disagree': {
        ...withDockerfile('FROM scratch AS dev\nFROM dev\nUSER 1'),
        'compose.yaml': 'services: { a: { image: example.com/app, build: { target: dev } } }',
      },
      'broken evidence': {
        ...withDockerfile('FROM scratch'),
        'skaffold.yaml': 'a: 1',
        'docker-bake.hcl': 'target "a" { = ] [ ( "',
      },
    }),
  )('never by %s', async (_, files) => {
    expect((await scanFiles(files)).findings).toEqual([]);
  });

  it('or the configuration is refused', async () => {
    const files = { '.podgate.yaml': 'dockerfiles: [{ image: a, path: gone }]', 'app.yaml': NON_ROOT };
    await expect(scanFiles(files)).rejects.toThrow('dockerfiles names gone, which does not exist');
  });
});

it('judges the pod after a policy has filled it in', async () => {
  const named = 'FROM a\nUSER app';
  expect((await scanFiles(withDockerfile(named), { clusters: ['openshift@4.18'] })).findings).toEqual([]);
  const policy = stream(
    psp('p', { runAsUser: { rule: 'MustRunAsNonRoot' }, volumes: ['*'] }),
    useRole('p', 'p'),
    binding('p'),
  );
  const { findings } = await scanFiles(
    { ...withDockerfile(named, deployment()), 'p.yaml': policy },
    { clusters: ['1.22'] },
  );
  expect(findings).toMatchObject([{ message: expect.stringContaining('runAsNonRoot: true from its policy') }]);
});

it('takes a changed Dockerfile for the cause of a new finding', async () => {
  const cwd = repository(withDockerfile('FROM a\nUSER 1\n'), { Dockerfile: 'FROM a\nUSER nobody\n' }, { 'x.txt': '' });
  const [finding] = (await scan({ cwd, base: 'HEAD~2' })).findings;
  expect(finding).toMatchObject({ status: 'new', message: expect.stringContaining('USER 65534') });
  expect(finding.related[0]).toMatchObject({ file: 'Dockerfile', line: 2, changed: true });
  expect((await scan({ cwd, base: 'HEAD~1' })).findings).toMatchObject([{ status: 'existing' }]);
});
