// Renders a release with the real helm.

import { tolerant } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import type { Origin } from '../../base/origin.ts';
import { secretsIn } from '../../base/secrets.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { Blob } from '../../tree/blob.ts';
import type { Chunk } from '../../yaml/split.ts';
import type { RenderSession } from '../session.ts';
import { readLocalDependencies } from './chart.ts';
import { resolveDependencies } from './dependencies.ts';
import { helmFailure } from './failure.ts';
import type { Release } from './release.ts';
import { helmJob } from './stage.ts';
import { ReleaseTracer } from './trace/tracer.ts';
import { mayDifferOnUpgrade, onlyInUpgrade } from './upgrade.ts';
import { mergeValues } from './values.ts';

export interface RenderedRelease {
  /** Helm's own output, from which the verdict comes. */
  text: Blob;
  manifests: Manifest[];
}

const SOURCE_LINE = '# Source: ';

/** The template that helm names above a document. Later documents of one template may have no such line. */
function sourceOf(text: string, chunk: Chunk): string {
  const own = chunk.text.indexOf(SOURCE_LINE);
  const start =
    (own >= 0 && own < 3 ? chunk.offset + own : text.lastIndexOf(SOURCE_LINE, chunk.offset)) + SOURCE_LINE.length;
  return text.slice(start, text.indexOf('\n', start)).trim();
}

function readOutput(tracer: ReleaseTracer, text: Blob, session: RenderSession): RenderedRelease {
  const sources = new Map<Json, string>();
  const originOf = (value: Json, chunk: Chunk): Origin => {
    const source = sourceOf(text.text, chunk);
    sources.set(value, source);
    return tracer.originOf(source, value);
  };
  const manifests = session.take(session.context.reader.rendered('helm', text, originOf));
  return { text, manifests: tracer.steadied(manifests.map((one) => [sources.get(one.value) ?? '', one])) };
}

/**
 * Renders with the real helm. `howToSet` tells this kind of unit's user where a missing value goes.
 * @param finish what the deployer does to helm's output, such as post-rendering. `text` is the install's, without it.
 */
export async function renderRelease(
  wanted: Omit<Release, 'capabilities'> & Partial<Release>,
  session: RenderSession,
  howToSet: (key: string) => string,
  finish: (rendered: RenderedRelease) => Manifest[] | Promise<Manifest[]> = ({ manifests }) => manifests,
): Promise<RenderedRelease> {
  const { renderer, reader, capabilities } = session.context;
  const given = mergeValues(wanted.values);
  const chart = await resolveDependencies(wanted.chart, given, session).catch(async (error: unknown) => {
    await readLocalDependencies(wanted.chart);
    throw error;
  });
  const release: Release = { capabilities, ...wanted, chart };
  const rendered = await renderer.render(helmJob(release));
  if (rendered.error !== undefined) {
    // A template or a schema may quote the value that it refuses.
    for (const secret of secretsIn([tolerant(() => chart.defaults.value) ?? null, given])) session.keepSecret(secret);
    throw helmFailure(release, rendered.error, howToSet);
  }
  const tracer = new ReleaseTracer(release);
  session.checkValuesLater(() => tracer.unusedValues());
  const text = rendered.output;
  const manifests = await finish(readOutput(tracer, text, session));
  if (!mayDifferOnUpgrade(release)) return { text, manifests };
  const upgrade = { ...release, isUpgrade: true };
  const later = await renderer.render(helmJob(upgrade));
  if (later.error !== undefined) {
    // Many charts then want what `lookup` finds in the cluster.
    session.assumeOf(chart.name, 'Only the install of %s is judged: an upgrade does not render without a cluster.');
    return { text, manifests };
  }
  const upgraded = await finish(readOutput(new ReleaseTracer(upgrade), later.output, session));
  return { text, manifests: [...manifests, ...onlyInUpgrade(manifests, upgraded, reader.kinds)] };
}
