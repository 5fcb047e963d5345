import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export function executable(name) {
  return process.platform === 'win32' ? `${name}.exe` : name;
}

export function findOnPath(name) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, executable(name))).find((file) => existsSync(file));
}
