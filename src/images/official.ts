// Docker's official images that set no user, and so start as root.

import { parseImage } from './reference.ts';
import type { ImageUser } from './user.ts';

/** The number of the unprivileged user that an image ships, with that of its Alpine variant where it differs. */
type OwnUser = [uid?: number, onAlpine?: number];

const WITHOUT_USER = [
  ...['alpine', 'almalinux', 'amazonlinux', 'bash', 'busybox', 'centos', 'debian', 'fedora', 'rockylinux', 'ubuntu'],
  ...['amazoncorretto', 'eclipse-temurin', 'golang', 'maven', 'openjdk', 'perl', 'python', 'ruby', 'rust'],
  ...['caddy', 'nats', 'registry', 'tomcat', 'traefik'],
];

/** Those with a user of their own step down to it by themselves, which is too late for the kubelet. */
const ROOT_IMAGES = new Map<string, OwnUser>([
  ...WITHOUT_USER.map((name): [string, OwnUser] => [name, []]),
  ...Object.entries<OwnUser>({
    cassandra: [999],
    ghost: [1000],
    httpd: [33, 82],
    mariadb: [999],
    mongo: [999],
    mysql: [999],
    nextcloud: [33, 82],
    nginx: [101],
    node: [1000],
    php: [33, 82],
    postgres: [999, 70],
    rabbitmq: [999, 100],
    redis: [999],
    wordpress: [33, 82],
    zookeeper: [1000],
  }),
]);

/** Docker Hub's own path for them, which mirrors keep or drop. */
const OFFICIAL = /(?:\/library|^[^/]*mirror[^/]*)\/([^/]+)$/;

export function officialUser(text: string): ImageUser | undefined {
  const image = parseImage(text);
  const own = ROOT_IMAGES.get(OFFICIAL.exec(image?.name ?? '')?.[1] ?? '');
  if (!own) return undefined;
  const [uid, onAlpine = uid] = own;
  return { user: '', source: 'presumed', unprivilegedUid: image?.tag?.includes('alpine') ? onAlpine : uid };
}
