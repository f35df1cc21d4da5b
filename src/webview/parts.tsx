import type { ComponentChildren, JSX } from 'preact';

export function Icon({ name, label }: { name: string; label?: string }): JSX.Element {
  return <span class={`codicon codicon-${name}`} role="img" aria-label={label} aria-hidden={!label} />;
}

interface ToolProps {
  icon: string;
  label: string;
  pressed?: boolean;
  /** Where there is room for it. */
  showsLabel?: boolean;
  onClick: () => unknown;
}

export function Tool({ icon, label, pressed, showsLabel, onClick }: ToolProps): JSX.Element {
  return (
    <button class="tool" title={label} aria-label={label} aria-pressed={pressed} onClick={onClick}>
      <Icon name={icon} />
      {showsLabel && <span class="tool-label">{label}</span>}
    </button>
  );
}

/** Sets what is between backticks as code. With `mayBeCut`, for a line that can end in an ellipsis. */
export function Words({ text, mayBeCut }: { text: string; mayBeCut?: boolean }): JSX.Element {
  const pieces = text.split('`').map((piece) => (mayBeCut ? <WholeNumbers text={piece} /> : piece));
  return <>{pieces.map((piece, index) => (index % 2 === 0 ? piece : <code key={index}>{piece}</code>))}</>;
}

/** An ellipsis takes all of an inline block or none of it, so no number here is shown in part. */
export function WholeNumbers({ text }: { text: string }): JSX.Element {
  const pieces = text.split(/([#~$\w-]*\d(?:[.,:]?\d|[\w%+-])*)/);
  return (
    <>
      {pieces.map((piece, index) =>
        index % 2 === 0 ? (
          piece
        ) : (
          <span key={index} class="whole-number">
            {piece}
          </span>
        ),
      )}
    </>
  );
}

interface SectionHeadingProps {
  open: boolean;
  onToggle: () => void;
  children: ComponentChildren;
}

export function SectionHeading({ open, onToggle, children }: SectionHeadingProps): JSX.Element {
  return (
    <h2 class="section-heading">
      <button aria-expanded={open} onClick={onToggle}>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        {children}
      </button>
    </h2>
  );
}

export function percent(part: number): string {
  return `${part * 100}%`;
}
