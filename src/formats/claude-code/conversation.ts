import { asArray, asString, dig, type Json, type JsonObject } from '../../util/json';
import { Additions, sizeOf } from '../additions';
import type { Addition, Clue, History } from '../history';

/** Attachments that are only noted in the file, or shown to the user. */
const NOT_SENT = /^(hook_(?!additional_context|blocking)|prompt_snapshot|command_permissions)/;

/**
 * What the rows of one conversation hint at between two replies. It goes by the order of the file, since the rows of
 * hooks and the results of parallel tool calls lie on side branches of the tree.
 */
export class Conversation {
  private readonly rowIds = new Set<string>();
  private readonly additions = new Additions();
  private clues: History['clues'];
  private addedBlocks = 0;
  private version: string | undefined;
  private hasSearchedTools = false;
  private hasExited = false;
  /** The tool of the latest result. */
  private latestTool: string | undefined;

  /** False for a row that has been here before: a resume or a second `/compact` can append old rows again. */
  isNew({ uuid }: JsonObject): boolean {
    return typeof uuid !== 'string' || this.rowIds.size < this.rowIds.add(uuid).size;
  }

  note(row: JsonObject): void {
    const { attachment, data, message } = row;
    const version = asString(row.version) ?? this.version;
    const isUpgraded = this.version !== undefined && version !== this.version;
    this.version = version;
    // A session that was left with `/exit` gets a made-up reply to that command when it is opened again.
    const answersExit = this.hasExited && dig(message, 'model') === '<synthetic>';
    if (isUpgraded || answersExit || dig(attachment ?? data, 'hookName') === 'SessionStart:resume')
      this.addClue('resumed');
    if (dig(attachment, 'type') === 'mcp_instructions_delta') this.addClue('mcp-instructions');

    this.noteAdditions(row);
    const content = dig(message, 'content');
    if (typeof content === 'string') {
      this.addedBlocks++;
      this.hasExited ||= content.startsWith('<command-name>/exit<');
    } else for (const block of asArray(content)) this.noteBlock(block);
  }

  /** What has been noted since the reply before the one that begins in this row. */
  endAt(reply: JsonObject): Pick<History, 'clues' | 'addedBlocks'> {
    const { clues, addedBlocks } = this;
    const ownBlocks = asArray(dig(reply, 'message', 'content')).length;
    this.clues = undefined;
    this.hasExited = false;
    this.addedBlocks = ownBlocks;
    return { clues, addedBlocks: addedBlocks - ownBlocks };
  }

  /** To be called before the first row of a reply is noted. */
  takeAdditions(): Addition[] {
    return this.additions.take();
  }

  private noteAdditions({ type, message, attachment, rendered, sourceToolUseID }: JsonObject): void {
    const { additions } = this;
    const kind = type === 'assistant' ? 'reply' : 'user';
    if (attachment && !NOT_SENT.test(asString(dig(attachment, 'type')) ?? ''))
      additions.add(kind, sizeOf(rendered ?? attachment));
    const content = dig(message, 'content');
    // The text of a skill comes as the user's, after the result of the call that loaded it.
    if (sourceToolUseID !== undefined) return additions.add('result', sizeOf(content), this.latestTool);
    for (const block of Array.isArray(content) ? content : [content]) {
      const blockType = dig(block, 'type');
      if (blockType === 'tool_use') additions.noteCall(dig(block, 'id'), asString(dig(block, 'name')));
      if (blockType === 'tool_result')
        this.latestTool = additions.addResultOf(dig(block, 'tool_use_id'), sizeOf(block));
      else additions.add(kind, sizeOf(block));
    }
  }

  private addClue(clue: Clue): void {
    this.clues = { ...this.clues, [clue]: true };
  }

  private noteBlock(block: Json): void {
    this.addedBlocks++;
    if (this.hasSearchedTools) return;
    this.hasSearchedTools = asArray(dig(block, 'content')).some((part) => dig(part, 'type') === 'tool_reference');
    if (this.hasSearchedTools) this.addClue('first-tool-search');
  }
}
