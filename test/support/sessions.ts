import { PriceList } from '../../src/providers/rates';
import { readLog } from '../../src/session/log';
import { linesOf } from './chat';
import { saved } from './logs';

export const readingOf = (records, name = undefined) =>
  readLog(saved(linesOf(records), name)).reading(new PriceList({}), false);
