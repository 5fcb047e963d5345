// The images that a GitHub workflow builds, with an action or a command.

import { at, isObject, type Json, type JsonObject, listAt, objectAt, stringAt } from '../../base/json.ts';
import { joinPath } from '../../tree/paths.ts';
import { argsOf, type Build, dockerfileIn, expand, textOf, UNKNOWN } from '../build.ts';
import { makefileBuilds } from './makefile.ts';
import { folderAfter, scriptBuilds } from './script.ts';

const BUILD_ACTION = /^(?:(?:docker|depot|useblacksmith)\/build-push-action|redhat-actions\/buildah-build)@/;
const MAKE_COMMAND = /(?:^|[\s;(])make\s([^\n;&|]+)/g;
const MAX_COMBINATIONS = 100;

type Read = (file: string) => string;
type Fill = (value: Json | undefined) => string;

function itemsOf(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

function combinations(matrix: JsonObject): JsonObject[] {
  const axes = Object.entries(matrix).filter(([name]) => name !== 'include' && name !== 'exclude');
  const product = axes.reduce<JsonObject[]>(
    (all, [name, values]) =>
      Array.isArray(values)
        ? all.flatMap((one) => values.map((value) => ({ ...one, [name]: value }))).slice(0, MAX_COMBINATIONS)
        : all,
    [{}],
  );
  return [...product, ...listAt(matrix, 'include').filter(isObject).slice(0, MAX_COMBINATIONS)];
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

function jobBuilds(workflow: Json, job: Json, known: JsonObject, read: Read): Build[] {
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
    const filled = (command: string): string => expand(command, variable);
    const made = [...script.matchAll(MAKE_COMMAND)].flatMap(({ 1: words = '', index }) => {
      const given = [...filled(words).matchAll(/(\w+)=["']?([^\s"']*)/g)].map(([, name, value]) => [name, value]);
      const inner = /(?:^|\s)-C\s*(\S+)/.exec(words)?.[1] ?? '.';
      const home = joinPath(folderAfter(script.slice(0, index), folder), inner);
      return makefileBuilds(read(joinPath(home, 'Makefile')), home, { given: Object.fromEntries(given), variable });
    });
    return [...scriptBuilds(script, folder, filled), ...made];
  });
}

/** @param repository its `owner/name` on GitHub, if that is known. */
export function workflowBuilds(workflow: Json, repository: string | undefined, read: Read): Build[] {
  const [owner, name] = repository?.split('/') ?? [];
  const named: JsonObject =
    owner && name ? { repository: `${owner}/${name}`, repository_owner: owner, event: { repository: { name } } } : {};
  return Object.values(objectAt(workflow, 'jobs')).flatMap((job) =>
    combinations(objectAt(job, 'strategy', 'matrix')).flatMap((matrix) =>
      jobBuilds(workflow, job, { github: { ...named, workspace: '.' }, matrix }, read),
    ),
  );
}
