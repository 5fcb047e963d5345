// The images that a GitHub workflow builds, with an action or a command.

import { at, isObject, type Json, type JsonObject, listAt, objectAt, stringAt } from '../../base/json.ts';
import { joinPath } from '../../tree/paths.ts';
import { argsOf, type Build, dockerfileIn, expand, textOf, UNKNOWN } from '../build.ts';

const BUILD_ACTION = /^(?:docker\/build-push-action|redhat-actions\/buildah-build)@/;
const BUILD_COMMAND = /\b(?:docker|podman|buildah)\s+(?:buildx\s+|image\s+)?(?:build|bud)\s([^\n;&|]+)/g;
const SWITCHES = /^(?:-q|--(?:push|load|pull|no-cache|quiet|rm|force-rm|squash|compress|layers))$/;
const MOST_COMBINATIONS = 100;

type Fill = (value: Json | undefined) => string;

function itemsOf(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

function combinations(matrix: JsonObject): JsonObject[] {
  const axes = Object.entries(matrix).filter(([name]) => name !== 'include' && name !== 'exclude');
  const product = axes.reduce<JsonObject[]>(
    (all, [name, values]) =>
      Array.isArray(values)
        ? all.flatMap((one) => values.map((value) => ({ ...one, [name]: value }))).slice(0, MOST_COMBINATIONS)
        : all,
    [{}],
  );
  return [...product, ...listAt(matrix, 'include').filter(isObject).slice(0, MOST_COMBINATIONS)];
}

/** Fills in expressions that are one name, such as `env.IMAGE`. */
function filler(contexts: JsonObject, depth = 0): Fill {
  return (value) =>
    (textOf(value) ?? '').slice(0, 20_000).replace(/\$\{\{([^}]{0,300})\}\}/g, (_, expression: string) => {
      const found = depth < 3 ? textOf(at(contexts, ...expression.trim().split('.'))) : undefined;
      return found === undefined ? UNKNOWN : filler(contexts, depth + 1)(found.slice(0, 500));
    });
}

function actionBuild(inputs: JsonObject, fill: Fill): Build {
  const [file] = itemsOf(fill(inputs.file ?? inputs.containerfiles));
  const context = fill(inputs.context).replace(/^\{\{defaultContext\}\}:?/, '');
  return {
    images: itemsOf(fill(inputs.image ?? inputs.tags)),
    dockerfile: file ? joinPath(file) : dockerfileIn('.', context),
    target: fill(inputs.target),
    args: argsOf(fill(inputs['build-args']).split('\n')),
  };
}

function commandBuild(command: string, folder: string): Build {
  const words = command.replace(/["']/g, '').trim().split(/\s+/);
  const flags: [flag: string, value: string][] = [];
  let context: string | undefined;
  for (let word = words.shift(); word; word = words.shift()) {
    const [, flag, value] = /^(-[\w-]+)(?:=(.*))?$/.exec(word) ?? [];
    if (!flag) context ??= word;
    else if (!SWITCHES.test(flag)) flags.push([flag, value ?? words.shift() ?? '']);
  }
  const given = (...names: string[]): string[] => flags.flatMap(([flag, value]) => (names.includes(flag) ? value : []));
  const [file] = given('-f', '--file');
  return {
    images: given('-t', '--tag'),
    dockerfile: file ? joinPath(folder, file) : dockerfileIn(folder, context),
    target: given('--target')[0],
    args: argsOf(given('--build-arg')),
  };
}

function jobBuilds(workflow: Json, job: Json, known: JsonObject): Build[] {
  const steps = listAt(job, 'steps');
  const tagged = steps.filter((step) => stringAt(step, 'uses')?.startsWith('docker/metadata-action@'));
  const outputs = tagged.map((step) => [stringAt(step, 'id'), { outputs: { tags: at(step, 'with', 'images') } }]);
  return steps.flatMap((step) => {
    const env = Object.assign({}, ...[workflow, job, step].map((one) => objectAt(one, 'env')));
    const fill = filler({ ...known, env, steps: Object.fromEntries(outputs) });
    if (BUILD_ACTION.test(stringAt(step, 'uses') ?? '')) return actionBuild(objectAt(step, 'with'), fill);
    const folders = [step, at(job, 'defaults', 'run'), at(workflow, 'defaults', 'run')];
    const folder = fill(folders.map((one) => stringAt(one, 'working-directory')).find(Boolean) ?? '.');
    const variable = (name: string): string | undefined =>
      name === 'GITHUB_REPOSITORY' ? stringAt(known, 'github', 'repository') : fill(at(env, name)) || undefined;
    const script = fill(at(step, 'run')).replace(/\\\r?\n/g, ' ');
    return [...script.matchAll(BUILD_COMMAND)].map(({ 1: command = '', index }) => {
      const entered = [...script.slice(0, index).matchAll(/(?:^|[\s;(])cd\s+["']?([^\s;&"']+)/g)].map(
        ([, name]) => name ?? '.',
      );
      return commandBuild(expand(command, variable), joinPath(folder, ...entered));
    });
  });
}

/** @param repository its `owner/name` on GitHub, if that is known. */
export function workflowBuilds(workflow: Json, repository: string | undefined): Build[] {
  const [owner, name] = repository?.split('/') ?? [];
  const named: JsonObject =
    owner && name ? { repository: `${owner}/${name}`, repository_owner: owner, event: { repository: { name } } } : {};
  return Object.values(objectAt(workflow, 'jobs')).flatMap((job) =>
    combinations(objectAt(job, 'strategy', 'matrix')).flatMap((matrix) =>
      jobBuilds(workflow, job, { github: { ...named, workspace: '.' }, matrix }),
    ),
  );
}
