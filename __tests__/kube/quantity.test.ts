import { expect, it } from 'vitest';
import { formatQuantity, plus, readQuantity, times } from '../../src/kube/quantity.ts';

it.each([
  [0.1, '100m'],
  ['1.5', '1500m'],
  ['1000m', '1'],
  ['0.0001', '1m'],
  ['1024Mi', '1Gi'],
  ['1.5Gi', '1536Mi'],
  ['1.1Gi', '1181116006400m'],
  ['0.5Ki', '512'],
  [1000000, '1M'],
  ['129e6', '129e6'],
  ['9007199254740993', '9007199254740993'],
])('prints %s as %s', (written, printed) => {
  expect(formatQuantity(readQuantity(written))).toBe(printed);
});

it.each(['512MB', '1 Gi', '', 'Mi', true, null])('takes %j for no quantity', (written) => {
  expect(readQuantity(written)).toBeUndefined();
});

it('adds without rounding', () => {
  expect(plus(readQuantity(0.1), readQuantity(0.2))).toEqual(readQuantity('300m'));
  expect(formatQuantity(times(readQuantity('256Mi'), 12))).toBe('3Gi');
});
