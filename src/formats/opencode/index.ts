import { basename, join, resolve } from 'node:path';
import { asString, dig } from '../../util/json';
import { pathsIn } from '../folders';
import { folderOf, pathIn, type Producer, type Surroundings } from '../producer';
import { openCodeStore } from './store';
import { messageRows, openCode, sessionRow } from './transcript';

const STORE_NAME = /^opencode[\w.-]*\.db$/;

function usualLogs(where: Surroundings): string[] {
  // The folder is the same on all three systems.
  const folder = join(folderOf(where, 'XDG_DATA_HOME', '.local/share'), 'opencode');
  const moved = pathIn(where, 'OPENCODE_DB');
  const usual = pathsIn(folder).filter((path) => STORE_NAME.test(basename(path)));
  return moved ? [resolve(folder, moved), ...usual] : usual;
}

export const openCodeProducer: Producer = {
  name: openCode.name,
  formats: [openCode],
  store: openCodeStore,
  oddLogNames: STORE_NAME,
  usualLogs,
  documentStart: /^\{\s*"info"\s*:\s*\{\s*"id"\s*:\s*"ses_/,
  unwrap({ info, messages }) {
    if (!asString(dig(info, 'id'))?.startsWith('ses_') || !Array.isArray(messages)) return undefined;
    const rows = messages.flatMap((message) => messageRows(dig(message, 'info') ?? message, dig(message, 'parts')));
    return [sessionRow(info), ...rows].map((record) => ({ record }));
  },
};
