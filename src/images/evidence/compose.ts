// The images that a Compose file builds.

import { at, type Json, objectAt, stringAt, stringsAt } from '../../base/json.ts';
import { argsOf, type Build, dockerfileIn, expand } from '../build.ts';

function withDefaults(text: string): string {
  return expand(text, () => undefined);
}

export function composeBuilds(file: Json, folder: string): Build[] {
  return Object.values(objectAt(file, 'services')).flatMap((service) => {
    const build = at(service, 'build');
    if (!build || at(build, 'dockerfile_inline') !== undefined) return [];
    const field = (name: string): string => withDefaults(stringAt(build, name) ?? '');
    return {
      images: [stringAt(service, 'image') ?? '', ...stringsAt(build, 'tags')].map(withDefaults),
      dockerfile: dockerfileIn(folder, typeof build === 'string' ? build : field('context'), field('dockerfile')),
      target: field('target'),
      args: argsOf(at(build, 'args'), withDefaults),
    };
  });
}
