// Gives an object the form that it has after a trip through the API server's Go types.

import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { ONE, parseQuantity } from '../../kube/quantity.ts';

/** Maps of the user's own keys. An empty one is left out, and an empty value in one stays. */
const MAPS = new Set(['labels', 'annotations', 'matchLabels', 'nodeSelector', 'volumeAttributes', 'options']);
const QUANTITY_MAPS = new Set(['limits', 'requests', 'overhead']);

/** Booleans and numbers that are no pointers, so that their zero is left out. */
const PLAIN_FIELDS = new Set([
  ...['hostNetwork', 'hostPID', 'hostIPC', 'stdin', 'stdinOnce', 'tty', 'readOnly', 'paused', 'hostPort'],
  ...['initialDelaySeconds', 'timeoutSeconds', 'periodSeconds', 'successThreshold', 'failureThreshold'],
  'minReadySeconds',
]);
/** Strings that stay even when empty. */
const POINTER_STRINGS = new Set(['storageClassName', 'runtimeClassName']);

const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];

/** `0.5` comes back as `500m`, and `1024Mi` as `1Gi`. */
function canonicalQuantity(written: Json): Json {
  const nanos = parseQuantity(written);
  if (nanos === undefined || /\d[eE][+-]?\d/.test(`${written}`)) return written;
  if (nanos === 0n) return '0';
  const isBinary = `${written}`.endsWith('i') && nanos % ONE === 0n && nanos >= 1024n * ONE;
  const [base, suffixes] = isBinary ? [1024n, BINARY_SUFFIXES] : [1000n, DECIMAL_SUFFIXES];
  let size = isBinary ? nanos / ONE : nanos;
  let step = 0;
  for (; size % base === 0n && step < suffixes.length - 1; step++) size /= base;
  return `${size}${suffixes[step]}`;
}

function isOmitted(key: string, value: Json, parent: string): boolean {
  if (value === null || key === 'writtenAt') return true;
  if (Array.isArray(value)) return value.length === 0;
  if (isObject(value)) return (MAPS.has(key) || QUANTITY_MAPS.has(key)) && Object.keys(value).length === 0;
  if (value === '') return !POINTER_STRINGS.has(key) && !(key === 'type' && parent === 'hostPath');
  return !value && PLAIN_FIELDS.has(key) && parent !== 'csi';
}

function mapValues(map: JsonObject, change: (value: Json) => Json): JsonObject {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value)]));
}

function serializedField(value: Json, key: string): Json {
  if (Array.isArray(value)) return value.map((item) => serializedField(item ?? '', key));
  if (!isObject(value)) return key === 'sizeLimit' ? canonicalQuantity(value) : value;
  if (MAPS.has(key)) return mapValues(value, (text) => text ?? '');
  return QUANTITY_MAPS.has(key) ? mapValues(value, (size) => canonicalQuantity(size ?? 0)) : serialized(value, key);
}

/** A deep copy without nulls and zero values. No list loses an item, so paths stay valid. */
export function serialized(object: JsonObject, parent = ''): JsonObject {
  return Object.fromEntries(
    Object.entries(object).flatMap(([key, value]) =>
      isOmitted(key, value, parent) ? [] : [[key, serializedField(value, key)]],
    ),
  );
}
