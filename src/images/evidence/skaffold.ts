// The images that a Skaffold configuration builds from Dockerfiles.

import { at, type Json, listAt, stringAt } from '../../base/json.ts';
import { argsOf, type Build, dockerfileIn, UNKNOWN } from '../build.ts';

const OTHER_BUILDERS = ['jib', 'ko', 'bazel', 'buildpacks', 'custom'];

export function skaffoldBuilds(config: Json, folder: string): Build[] {
  const artifacts = [config, ...listAt(config, 'profiles')].flatMap((one) => listAt(one, 'build', 'artifacts'));
  return artifacts.flatMap((artifact) => {
    const image = stringAt(artifact, 'image');
    if (!image || OTHER_BUILDERS.some((name) => at(artifact, name) !== undefined)) return [];
    const builder = at(artifact, 'docker') ?? at(artifact, 'kaniko');
    const required = listAt(artifact, 'requires').map((one) => {
      const name = stringAt(one, 'image') ?? '';
      return `${stringAt(one, 'alias') ?? name}=${name}`;
    });
    return {
      images: [image],
      dockerfile: dockerfileIn(folder, stringAt(artifact, 'context'), stringAt(builder, 'dockerfile')),
      target: stringAt(builder, 'target'),
      args: {
        ...argsOf(required),
        ...argsOf(at(builder, 'buildArgs'), (text) => (text.includes('{{') ? UNKNOWN : text)),
      },
    };
  });
}
