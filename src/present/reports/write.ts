import { asMarkdown } from './markdown';
import { type Audience, OWNER, type Page } from './page';
import type { Screen } from './screen';
import { asTerminalText } from './terminal';

export type LayOut = (audience: Audience) => Page;

export const inTerminal = (layOut: LayOut, screen: Screen): string => asTerminalText(layOut(OWNER), screen);

/** Without `excerpts` it holds places and figures, and no text of any prompt. */
export const inMarkdown = (layOut: LayOut, excerpts: boolean): string =>
  asMarkdown(layOut({ isShared: true, quotes: excerpts }));
