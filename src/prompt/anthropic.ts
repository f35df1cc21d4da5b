import { contentPieces, type Dialect, sectionOf } from './dialect';

export const anthropic: Dialect = {
  name: 'anthropic',
  recognises: () => true,
  sections: (body) => ({
    tools: sectionOf(body, 'tools'),
    system: sectionOf(body, 'system'),
    messages: sectionOf(body, 'messages'),
  }),
  piecesOf: contentPieces,
  settings: () => ['thinking', 'tool_choice', 'output_config.effort', 'output_config.format', 'speed'],
};
