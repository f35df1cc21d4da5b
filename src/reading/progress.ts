/** The last two are those of a copy. */
export type Stage = 'reading' | 'analysing' | 'writing' | 'checking';

/** Is called often during long work, with the part of the stage that is done, from 0 to 1, if that is known. */
export type OnProgress = (stage: Stage, part?: number) => void;
