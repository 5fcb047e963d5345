// Decides what a scan learns of images: their Dockerfiles' users and, with --images, their registries'.

import { remember, unique, uniqueBy } from '../../base/collections.ts';
import { asUsage, InputError, UsageError } from '../../base/errors.ts';
import { locate, placeOf } from '../../base/origin.ts';
import { parseRemote } from '../../base/url.ts';
import type { Settings } from '../../config/settings.ts';
import { exposedContainers, imageOf, startFindings } from '../../findings/kubelet.ts';
import type { PendingFinding } from '../../findings/pending.ts';
import { addressInPod, type PodReview } from '../../findings/review.ts';
import { KnownImages } from '../../images/known.ts';
import { parseImage } from '../../images/reference.ts';
import { containersOf, effective } from '../../kube/pod.ts';
import type { Unchecked } from '../../report/report.ts';
import type { Revision } from '../../sources/source.ts';
import { normalizePath } from '../../tree/paths.ts';
import { peekText } from '../../tree/tree.ts';
import type { ClusterScan } from '../admit/admit.ts';
import type { ScanInput, Tools } from '../settings/settings.ts';

export interface ImageReview {
  known: KnownImages;
  findings: readonly PendingFinding[];
  /** Why a registry gave no answer, by image. */
  failures: ReadonlyMap<string, InputError>;
  unchecked(base?: ImageReview): Unchecked[];
}

const lookups = new WeakMap<Tools, Map<string, Promise<string | InputError>>>();

async function withDockerfiles(revision: Revision, tools: Tools): Promise<KnownImages> {
  const { tree, config, isBase } = revision;
  const declared = config.settings.dockerfiles ?? [];
  const absent = isBase ? undefined : declared.find(({ path }) => !asUsage(() => tree.read(normalizePath(path))));
  if (absent)
    throw new UsageError(`dockerfiles names ${absent.path}, which does not exist; paths start at the repository root`);
  const [{ buildFinder }, { builtStage }] = await Promise.all([
    import('../../images/builds.ts'),
    import('../../images/dockerfile.ts'),
  ]);
  const [remote] = tree.typeOf('.github') ? await tools.remotes() : [];
  const buildsOf = buildFinder(tree, declared, parseRemote(remote ?? '')?.path.replace(/^\/|(?:\.git)?\/?$/g, ''));
  return new KnownImages((image) =>
    buildsOf(image).map((build) => builtStage(peekText(tree, build.dockerfile), build)),
  );
}

/** Base and head share each answer. */
function askRegistry(tools: Tools, text: string): Promise<string | InputError> {
  const ask = async (): Promise<string> => {
    const image = text.includes('*') ? undefined : parseImage(text);
    if (!image) throw new InputError('that is no image name');
    return tools.fetcher.imageUser(image);
  };
  return remember(
    remember(lookups, tools, () => new Map()),
    text,
    () => ask().catch((error: unknown) => (error instanceof InputError ? error : Promise.reject(error))),
  );
}

/** The images that decide whether a pod starts, or would once a fix has set runAsNonRoot. */
function decidingImages(scans: readonly ClusterScan[], forFixes: boolean): string[] {
  const images = scans.flatMap(({ reviews }) =>
    reviews.flatMap((review) => {
      const {
        admitted,
        template: { pod },
      } = review.verdict;
      if (admitted) return exposedContainers(review).map(({ image }) => image);
      const unset = containersOf(pod).filter((ref) => effective(pod, ref, 'runAsUser').context.runAsUser === undefined);
      const lacksFlag = review.verdict.violations.some(({ rule }) => rule === 'psa/runAsNonRoot');
      return forFixes && lacksFlag ? unset.map((ref) => imageOf(review, ref)) : [];
    }),
  );
  return unique(images).filter(Boolean);
}

/** One entry for each image whose registry gave no answer. It fails the scan unless a Dockerfile gives one. */
function uncheckedImages(
  head: readonly ClusterScan[],
  { known, failures }: Pick<ImageReview, 'known' | 'failures'>,
  before: ImageReview | undefined,
  severity: Settings['unchecked'],
): Unchecked[] {
  const reviews = failures.size > 0 ? head.flatMap((scan) => scan.reviews) : [];
  const uses = reviews.flatMap((review) =>
    (review.verdict.admitted ? exposedContainers(review) : []).map((exposed) => ({ ...exposed, review })),
  );
  return uniqueBy(uses, ({ image }) => image).flatMap(({ image, ref, review }): Unchecked[] => {
    const failure = failures.get(image);
    if (!failure) return [];
    const isBuilt = known.userOf(image)?.source === 'dockerfile';
    const code = failure.code === 'runner' ? 'runner' : 'download-failed';
    const reason = `could not read image ${image}: ${failure.message}${isBuilt ? '; its Dockerfile is judged instead' : ''}`;
    const status = code !== 'runner' && before?.failures.has(image) ? 'existing' : 'new';
    const place = placeOf(locate(addressInPod(review, [...ref.path, 'image'])));
    return [{ ...place, reason, unit: review.unit.id, status, severity: isBuilt ? 'warning' : severity, code }];
  });
}

/** @param mayBuild the repository may hold Dockerfiles. */
export async function reviewImages(
  revision: Revision,
  scans: readonly ClusterScan[],
  { settings, tools }: ScanInput,
  mayBuild: boolean,
): Promise<Readonly<ImageReview>> {
  const matters = (review: PodReview): boolean => !review.verdict.admitted || exposedContainers(review).length > 0;
  const known =
    mayBuild && scans.some(({ reviews }) => reviews.some(matters))
      ? await withDockerfiles(revision, tools)
      : new KnownImages();
  const failures = new Map<string, InputError>();
  const learn = async (image: string): Promise<void> => {
    const answer = await askRegistry(tools, image);
    if (answer instanceof InputError) failures.set(image, answer);
    else known.published.set(image, answer);
  };
  if (settings.images) {
    await Promise.all(decidingImages(scans, !revision.isBase).map(learn));
    // An image that is not pushed yet has the user of its base.
    const bases = [...failures.keys()].flatMap((image) => known.stagesOf(image).flatMap((stage) => stage?.base ?? []));
    await Promise.all(unique(bases).map(learn));
  }
  const findings = scans.flatMap(({ reviews }) => startFindings(reviews, (image) => known.userOf(image)));
  const unchecked = (before?: ImageReview): Unchecked[] =>
    uncheckedImages(scans, { known, failures }, before, settings.unchecked);
  return Object.freeze({ known, findings, failures, unchecked });
}
