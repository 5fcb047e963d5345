// Decides which files may say how an image is built. It loads no parser, so that a scan can ask first.

const KINDS = {
  skaffold: /(?:^|\/)skaffold[\w.-]*\.ya?ml$/,
  compose: /(?:^|\/)(?:docker-)?compose[\w.-]*\.ya?ml$/,
  bake: /(?:^|\/)(?:docker-)?bake[\w.-]*\.(?:hcl|json)$/,
  make: /(?:^|\/)(?:GNUm|M|m)akefile$/,
  workflow: /^\.github\/workflows\/[^/]+\.ya?ml$/,
};

export type EvidenceKind = keyof typeof KINDS;

export function evidenceKind(file: string): EvidenceKind | undefined {
  return (Object.keys(KINDS) as EvidenceKind[]).find((kind) => KINDS[kind].test(file));
}

/** Whether a file is a Dockerfile by its name, or belongs to a tool that may name any file as one. */
export function suggestsBuilds(file: string): boolean {
  return /dockerfile|containerfile|\.docker$|skaffold|compose|bake/i.test(file);
}
