import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { config } from '@vscode/l10n';
import { PriceList } from '../providers/rates';
import { digestLog } from './digest';
import type { ReadingSettings } from './threads';

const { prices, translations } = workerData as ReadingSettings;
const port = parentPort as MessagePort;
const priceList = new PriceList(prices);
config({ contents: translations });

// An error here ends the thread, and its log is listed as unread.
port.on('message', (path: string) => void digestLog(path, priceList).then((digested) => port.postMessage(digested)));
