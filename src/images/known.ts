// Decides what is known of an image's user: from its registry, else from its Dockerfile, else by presumption.

import { remember } from '../base/collections.ts';
import type { Stage } from './dockerfile.ts';
import { officialUser } from './official.ts';
import { type ImageReference, parseImage } from './reference.ts';
import type { ImageUser } from './user.ts';

/** Names that have one number in nearly every image. */
const COMMON_UIDS = new Map([
  ['nobody', 65534],
  ['nonroot', 65532],
]);
const MAX_BASES = 8;

export class KnownImages {
  /** What registries answered, by the image's name as it is written. */
  readonly published = new Map<string, string>();
  private readonly users = new Map<string, ImageUser | undefined>();
  private readonly stages = new Map<string, (Stage | undefined)[]>();

  /** @param build gives the last stage of each build that makes an image. */
  constructor(private readonly build: (image: ImageReference) => (Stage | undefined)[] = () => []) {}

  stagesOf(text: string): (Stage | undefined)[] {
    return remember(this.stages, text, () => {
      const image = parseImage(text);
      return image ? this.build(image) : [];
    });
  }

  /** Several builds of one name count only where they agree. */
  private built(text: string, depth: number): ImageUser | undefined {
    const users = this.stagesOf(text).map((stage): ImageUser | undefined => {
      if (!stage) return undefined;
      const { user, base, place, uids } = stage;
      if (user !== undefined) return { user, source: 'dockerfile', place, uid: uids.get(user) };
      const inherited = base && depth < MAX_BASES ? this.userOf(base, depth + 1) : undefined;
      const source = inherited?.source === 'presumed' ? 'presumed' : 'dockerfile';
      return inherited && { ...inherited, source, place: inherited.place ?? place };
    });
    return users.every((one) => one?.user === users[0]?.user) ? users[0] : undefined;
  }

  /** Registries must have been asked before. */
  userOf(text: string, depth = 0): ImageUser | undefined {
    return remember(this.users, text, () => {
      const built = this.built(text, depth);
      const user = this.published.get(text)?.split(':')[0];
      const found: ImageUser | undefined =
        user === undefined ? built : { ...(built?.user === user && built), user, source: 'registry' };
      const official = officialUser(text);
      if (!found) return official;
      return { unprivilegedUid: official?.unprivilegedUid, ...found, uid: found.uid ?? COMMON_UIDS.get(found.user) };
    });
  }
}
