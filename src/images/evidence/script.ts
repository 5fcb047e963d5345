// The images that a shell script builds.

import { joinPath } from '../../tree/paths.ts';
import { argsOf, type Build, dockerfileIn } from '../build.ts';

const BUILD_COMMAND = /\b(?:docker|podman|buildah)\s+(?:buildx\s+|image\s+)?(?:build|bud)\s([^\n;&|]+)/g;
const SWITCHES = /^(?:-q|--(?:push|load|pull|no-cache|quiet|rm|force-rm|squash|compress|layers))$/;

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

/** The folder that a script is in after its `cd` commands. */
export function folderAfter(script: string, folder: string): string {
  return joinPath(
    folder,
    ...[...script.matchAll(/(?:^|[\s;(])cd\s+["']?([^\s;&"']+)/g)].map(([, name]) => name ?? '.'),
  );
}

/** @param fill puts in the values of a command's variables. */
export function scriptBuilds(script: string, folder: string, fill: (command: string) => string): Build[] {
  return [...script.matchAll(BUILD_COMMAND)].map(({ 1: command = '', index }) =>
    commandBuild(fill(command), folderAfter(script.slice(0, index), folder)),
  );
}
